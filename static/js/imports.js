// A file past the limit is refused before it is sent.
document.getElementById("file")?.addEventListener("change", ({ target }) => {
  target.setCustomValidity(target.files[0]?.size > target.dataset.limit ? target.dataset.tooLarge : "");
  target.reportValidity();
});

// The preview is drawn anew after each choice. What was unfolded stays so, before htmx puts the focus back.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  for (const { id } of detail.target.querySelectorAll("details[open]")) {
    detail.serverResponse = detail.serverResponse.replace(`<details id="${id}"`, "$& open");
  }
});
