// F2 confirms what the account says. In the queue that sends a correction; at the desk it fills in the form.

const declined = new Set();  // the desk's offers are fetched again as one types, and must stay unticked

const offered = () => [...document.querySelectorAll("#intake [data-offer]")];
const idOf = (box) => (box.dataset.offer === "priorities" ? box.value.split(",").at(-1) : box.value);

function fill({ form, value, dataset: { offer } }) {
  const isList = offer === "priorities";
  const field = form.querySelector(isList ? `[name=priorities][value="${value.split(",").at(-1)}"]` : `[name=${offer}]`);
  if (isList) field.checked = true;
  else field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("keydown", (event) => {
  if (event.key === "F2" && !event.repeat) document.getElementById("take-offers")?.click();
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("#take-offers")) offered().filter((box) => box.checked).forEach(fill);
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-offer]")) declined[target.checked ? "delete" : "add"](idOf(target));
  else if (["municipality", "priorities", "identity", "contact"].includes(target.name)) htmx.trigger(document.body, "filled");
});

document.addEventListener("htmx:afterSwap", () => {
  for (const box of offered()) if (declined.has(idOf(box))) box.checked = false;
});
