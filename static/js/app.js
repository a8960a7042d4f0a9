// What every page needs. The content security policy allows no inline handlers, so markup asks by attribute.

import "./draft.js";
import "./session.js";

const toasts = document.getElementById("toasts");

/** Show a failure until it is clicked, or the next thing that the person does succeeds. */
export function toast(text) {
  const note = Object.assign(document.createElement("p"), { className: "notice error", textContent: text });
  // Nothing outside an open dialog can be seen properly or clicked.
  (document.querySelector("dialog[open]") ?? document.body).append(toasts);
  toasts.replaceChildren(note);
}

/** Say why a request failed. A refusal comes as plain text, in the person's language. */
export function explain(xhr) {
  if (!xhr.status) return toasts.dataset.offline;
  return [404, 409].includes(xhr.status) && xhr.responseText ? xhr.responseText : toasts.dataset.failed;
}

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.elt.hasAttribute("data-background") || detail.xhr.status === 401) return;
  if (detail.successful) toasts.replaceChildren();
  else toast(explain(detail.xhr));
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("#toasts")) toasts.replaceChildren();
  if (target.closest("[data-print]")) print();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  const expander = target.closest("[data-expands]");
  expander?.setAttribute("aria-expanded", expander.getAttribute("aria-expanded") !== "true");
});

// A complaint about a field is out of date once the field changes.
document.addEventListener("input", ({ target }) => {
  target.removeAttribute("aria-invalid");
  target.closest(".field")?.querySelector(".field-error")?.remove();
});

document.addEventListener("change", ({ target }) => target.closest("form[data-autosubmit]")?.requestSubmit());

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  // The second half of a double click.
  if (event.timeStamp - form.dataset.sent < 700 || (question && !confirm(question))) event.preventDefault();
  else form.dataset.sent = event.timeStamp;
});

// On a phone these tables have no heading row, so each cell shows its column's name.
function labelCells() {
  for (const cell of document.querySelectorAll("table.stacked tbody td:not([data-label], [colspan])")) {
    const label = cell.closest("table").tHead?.rows[0].cells[cell.cellIndex]?.textContent.trim();
    if (label && cell.textContent.trim()) cell.dataset.label = label;
  }
}

document.addEventListener("htmx:afterSwap", labelCells);
labelCells();

// A long menu scrolls. Not `scrollIntoView`, which would also move where the first Tab lands.
const here = document.querySelector(".sidebar [aria-current]");
if (here) here.closest("nav").scrollTop = here.getBoundingClientRect().bottom - innerHeight * 0.75;

document.querySelector("[aria-invalid=true]")?.focus();
