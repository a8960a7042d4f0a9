// Pointing at a suggestion, or focusing it, shows its keywords. The style sheet does the rest.

function show({ target }) {
  const option = target.closest?.("[data-rank]");
  if (option) option.closest("[data-shown]").dataset.shown = option.dataset.rank;
}

document.addEventListener("pointermove", show);
document.addEventListener("focusin", show);
