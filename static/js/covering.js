// "Cover a passage" opens with the text that is selected on the page. A click clears the selection, so keep it.

let selected = "";

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const inText = selection.anchorNode?.parentElement?.closest("main .account, main blockquote");
  if (inText) selected = selection.toString().trim();
});

document.addEventListener("click", ({ target }) => {
  if (selected && target.closest("[data-opens=cover]")) document.getElementById("cover-passage").value = selected;
});
