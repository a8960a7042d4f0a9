// Ticking the reports of one fact in the queue. With any ticked, the page's decision is sent for all of them.

const byId = (id) => document.getElementById(id);
const boxes = (filter = "") => [...document.querySelectorAll(`#related [name=same]:enabled${filter}`)];
const covering = (box) => box.parentElement.querySelector("[data-covers]:not([open])");

function goTo(box, block = "nearest") {
  box?.closest("#less-likely")?.setAttribute("open", "");
  box?.focus({ preventScroll: true });
  box?.parentElement.scrollIntoView({ block });
}

function isInView(box) {
  const { top, bottom } = box.parentElement.getBoundingClientRect();
  return top >= 0 && bottom <= Math.min(innerHeight, byId("ticked").getBoundingClientRect().top);
}

function describe() {
  const ticked = boxes(":checked");
  const [first] = boxes("[data-precedence]:checked").sort((a, b) => a.dataset.precedence - b.dataset.precedence);
  const { choice, unit } = first?.dataset ?? {};
  const holds = { none: !ticked.length, any: ticked.length, waiting: ticked.length && !unit, unit, decided: first };
  for (const part of byId("ticked").querySelectorAll("[data-when]")) part.hidden = !holds[part.dataset.when];
  for (const [name, text] of Object.entries({ count: ticked.length, destination: unit, decision: choice })) {
    byId("ticked").querySelector(`[data-${name}]`)?.replaceChildren(text ?? "");
  }
}

/** Only what the prosecutor has in front of them. The next screenful then comes into view. */
function tickInView() {
  const left = () => boxes(":not(:checked)").filter((box) => box.closest("#likely"));
  const seen = left().filter(isInView);
  for (const box of seen) box.checked = !covering(box) && !box.closest("[data-singly]");
  const below = seen.length ? seen.at(-1).getBoundingClientRect().top : 0;
  goTo(left().find((box) => box.getBoundingClientRect().top > below), "start");
  describe();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.closest("#to-reports, #group")) goTo(boxes(":not(:checked)")[0] ?? boxes()[0], "start");
  if (target.closest("#tick-in-view")) tickInView();
  // A secret account is folded away, and must be seen before it is ticked.
  if (target.matches(".reports [name=same]") && covering(target)) {
    event.preventDefault();
    covering(target).open = true;
  }
});

document.addEventListener("change", ({ target }) => target.matches("#related [name=same]") && describe());

// Capturing, so that Enter follows a decided report before the queue takes it to confirm the rules' destination.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!byId("ticked")) return;
  const at = boxes().indexOf(target);
  if (key === "Enter" && (at >= 0 || target.id === "review")) {
    event.stopImmediatePropagation();
    if (!event.repeat) (byId("follow").hidden ? document.querySelector("[data-key=Enter]") : byId("follow"))?.click();
  } else if (at >= 0 && [" ", "ArrowDown", "ArrowUp"].includes(key)) {
    event.preventDefault();
    if (key === " " && !event.repeat) target.click();
    const next = boxes()[at + (key === "ArrowUp" ? -1 : 1)];
    if (key !== " " || (target.checked && !event.repeat && next?.checkVisibility())) goTo(next);
  }
}, true);

// Firefox ticks on the release of the key, whatever became of its press.
document.addEventListener("keyup", (event) => event.key === " " && boxes().includes(event.target) && event.preventDefault());

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const ticked = boxes(":checked");
  if (!ticked.length) return;
  const { action, replaces, revision } = byId("related").dataset;
  if (![action, ...replaces.split(" ")].includes(detail.path.split("?")[0])) return;
  detail.path = detail.path.replace(/^[^?]*/, action);
  for (const box of ticked) detail.formData.append("same", box.value);
  if (!detail.formData.has("revision")) detail.formData.append("revision", revision);
});
