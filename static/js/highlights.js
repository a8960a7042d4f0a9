// Pointing at a suggestion, or focusing it, shows its keywords. The style sheet does the rest.

function show({ target }) {
  const option = target.closest?.("[data-rank]");
  if (option) option.closest("[data-shown]").dataset.shown = option.dataset.rank;
}

document.addEventListener("pointermove", show);
document.addEventListener("focusin", show);

// A text with a long preamble opens at its matter. It scrolls in a box, so that alerts and choices stay in view.

const CONTEXT_PX = 56; // of the preamble, left in view
const LONG_PREAMBLE_PX = 160;

function scrollToMatter() {
  for (const account of document.querySelectorAll(".account:not(.scrolling)")) {
    const preamble = account.firstChild;
    if (preamble?.className !== "dimmed" || preamble.offsetHeight < LONG_PREAMBLE_PX) continue;
    account.classList.add("scrolling");
    account.tabIndex = 0;
    account.scrollTop = preamble.offsetHeight - CONTEXT_PX;
  }
}

document.addEventListener("htmx:afterSettle", scrollToMatter);
scrollToMatter();
