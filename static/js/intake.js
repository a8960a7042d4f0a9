// The form is replaced when the server finds a mistake in it, so everything listens on the document.

import { toast } from "./app.js";
import { listAttachments } from "./documents.js";
import "./highlights.js";
import "./offers.js";

const byId = (id) => document.getElementById(id);
const tooLong = () => byId("id_text").value.length > 2 * byId("intake").dataset.limit;

/** A text area cannot hold marks, so they are drawn on a copy of its text that lies behind it. */
function mirror() {
  const text = byId("id_text").value;
  const marked = byId("suggestions").querySelector("template")?.content;
  const holds = marked && text.startsWith(marked.textContent);
  const parts = holds ? [marked.cloneNode(true), text.slice(marked.textContent.length)] : [text];
  byId("mirror").replaceChildren(...parts, "\n");
}

function showChoice() {
  for (const option of document.querySelectorAll(".option")) {
    option.setAttribute("aria-pressed", option.value === byId("id_clerk_area").value);
  }
}

function start() {
  mirror();
  listAttachments();
  if (byId("id_text").value) for (const name of ["written", "typed"]) htmx.trigger(document.body, name);
  (document.querySelector("[aria-invalid=true]") ?? byId("id_text")).focus();
}

document.addEventListener("input", ({ target }) => {
  if (target.id === "id_text") {
    mirror();
    htmx.trigger(document.body, "written");
  }
  if (["text", "name", "cpf"].includes(target.name)) htmx.trigger(document.body, "typed");
  showChoice();
});

document.addEventListener("click", ({ target }) => {
  const option = target.closest(".option");
  if (option) {
    const area = byId("id_clerk_area");
    area.value = area.value === option.value ? "" : option.value;
    area.dispatchEvent(new Event("input", { bubbles: true }));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  if (event.ctrlKey || event.metaKey) byId("save").click();
  else if (event.target.matches("#intake input")) event.preventDefault();  // not yet: there are more fields
});

// The server names the exact excess, but would not even read a text far past the limit.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (!tooLong() || !event.target.closest("#intake")) return;
  event.preventDefault();
  toast(byId("intake").dataset.tooLong);
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id === "intake") start();
  if (target.id === "suggestions") {
    byId("intake").dataset.shown = 1;
    mirror();
    showChoice();
  }
});

// Suggestions that could not be refreshed are those of an earlier text.
document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.id !== "suggestions" || detail.successful) return;
  target.replaceChildren(Object.assign(document.createElement("p"), { className: "notice warning", textContent: target.dataset.failed }));
  mirror();
});

document.addEventListener("draft:restored", start);
addEventListener("load", start);  // by then htmx is listening
