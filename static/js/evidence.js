// The viewer opens when the server has agreed to show a file, and is emptied when it closes.

const viewer = () => document.getElementById("viewer");
let opener;

document.addEventListener("htmx:afterSwap", ({ target, detail }) => {
  if (target.id !== "viewer" || target.matches(":popover-open")) return;
  opener = detail.requestConfig.elt;
  target.showPopover();
  if (document.activeElement === opener) target.querySelector("#viewer-close").focus();
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && viewer()?.togglePopover(false));

document.addEventListener("toggle", ({ target, newState }) => {
  if (target.id !== "viewer" || newState !== "closed") return;
  const hadFocus = target.contains(document.activeElement);
  target.replaceChildren();
  if (hadFocus) opener.focus();
}, { capture: true });
