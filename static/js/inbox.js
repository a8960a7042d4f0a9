// The inbox's keys. A button acts on the ticked rows or, if none is ticked, on the current one.

// As in the queue, the second half of a double click or of a bounced key must not receive an unread petition.
const PAUSE_MS = 300;
const PREVIEW_AFTER_MS = 100; // each preview is audited as a reading, so rows that are passed over get none

const byId = (id) => document.getElementById(id);
const [list, preview] = [byId("list"), byId("preview")];
const rows = () => [...list.querySelectorAll("li")];
const boxOf = (row) => row.querySelector("[name=petition]");
const numberOf = (row) => row.querySelector("input.official");
const ticked = () => rows().filter((row) => boxOf(row)?.checked);
const chosen = () => (ticked().length ? ticked() : [current]);

let current, position, timer;

function choose(row) {
  if (!row || row === current) return;
  current?.removeAttribute("aria-current");
  [current, position] = [row, rows().indexOf(row)];
  row.setAttribute("aria-current", "true");
  delete list.dataset.ready;
  preview.replaceChildren();
  clearTimeout(timer);
  timer = setTimeout(async () => {
    if (preview.checkVisibility()) await htmx.ajax("get", row.dataset.preview, { source: preview }).catch(() => {});
    if (row === current) timer = setTimeout(() => (list.dataset.ready = ""), PAUSE_MS - PREVIEW_AFTER_MS);
  }, PREVIEW_AFTER_MS);
}

function count() {
  const { length } = ticked();
  for (const each of list.querySelectorAll(".count")) each.textContent = length ? `(${length})` : "";
  if (!length && byId("all")) byId("all").checked = false;
}

function onChange({ target }) {
  if (target.id === "all") {
    for (const row of rows()) boxOf(row).checked = target.checked && !("byHand" in row.dataset);
  }
  count();
}

/** Typing a number ticks its row, so that a column of numbers is saved at once. */
function onInput({ target }) {
  if (!target.matches(".official")) return;
  boxOf(target.closest("li")).checked = Boolean(target.value.trim());
  count();
}

function onKey(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target.closest(".sidebar, dialog[open]") || !rows().length) return;
  const typing = target.matches("input.official");
  const step = preview.contains(target) ? 0 : { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step) {
    const row = rows()[rows().indexOf(current) + step] ?? current;
    ((typing && numberOf(row)) || row).focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  } else if (key === "Escape") {
    current.focus();
  } else if (event.repeat || (typing && key !== "Enter") || (target.matches("a, button, summary") && /^( |Enter)$/.test(key))) {
    return;
  } else if (/^\d$/.test(key)) {
    return numberOf(current)?.focus(); // and the digit goes into it
  } else if (key === " ") {
    if (target.matches("input")) return;
    boxOf(current)?.click();
  } else if (key.toLowerCase() === "n") {
    numberOf(current)?.focus();
  } else if (key.toLowerCase() === "a") {
    current.querySelector("a").click();
  } else {
    const control = document.querySelector(`[data-key="${CSS.escape(key)}" i]`);
    if (!control) return;
    control.click();
  }
  event.preventDefault();
}

function onRequest(event) {
  const { elt, formData } = event.detail;
  if (!list.contains(elt)) return;
  if (!ticked().length && !("ready" in list.dataset)) return event.preventDefault();
  formData.delete("petition");
  for (const row of chosen()) formData.append("petition", boxOf(row).value);
}

function afterOutcome() {
  const left = rows();
  preview.querySelector("dialog[open]")?.close();
  byId("inbox").hidden = !left.length;
  byId("nothing").hidden = left.length > 0;
  count();
  if (!left.length) return preview.replaceChildren();
  if (!current.isConnected) left[Math.min(position, left.length - 1)].focus();
  if (byId("outcome").querySelector(".error")) byId("outcome").scrollIntoView({ block: "nearest" });
}

if (list) {
  list.addEventListener("focusin", ({ target }) => choose(target.closest("li")));
  list.addEventListener("change", onChange);
  list.addEventListener("input", onInput);
  list.addEventListener("submit", () => chosen().forEach((row) => (boxOf(row).checked = true)));
  document.addEventListener("keydown", onKey);
  document.addEventListener("htmx:configRequest", onRequest);
  byId("outcome").addEventListener("htmx:afterSettle", afterOutcome);
  choose(rows()[0]);
}
