// After a split: Enter goes on to the queue, and Ctrl Z takes the split back.

document.addEventListener("keydown", (event) => {
  if (event.repeat) return;
  if ((event.ctrlKey || event.metaKey) && event.key === "z") document.getElementById("undo")?.click();
  if (event.key === "Enter" && !event.target.matches("a, button")) document.getElementById("next").click();
});
