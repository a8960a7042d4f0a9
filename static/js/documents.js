// A dropped document fills the account in, and stays attached.

import { explain, toast } from "./app.js";
import { csrfToken } from "./session.js";

const byId = (id) => document.getElementById(id);
const attached = () => JSON.parse(byId("id_attachments").value || "null") ?? {};

function setAttached(names) {
  byId("id_attachments").value = JSON.stringify(names);
  listAttachments();
  byId("id_text").dispatchEvent(new Event("input", { bubbles: true }));
}

export function listAttachments() {
  const list = byId("attached");
  const chips = Object.entries(attached()).map(([id, name]) => {
    const chip = Object.assign(document.createElement("button"), { type: "button", className: "button small" });
    chip.textContent = `${name} ✕`;
    chip.title = list.dataset.remove;
    chip.addEventListener("click", () => setAttached({ ...attached(), [id]: undefined }));
    return chip;
  });
  list.replaceChildren(...chips);
}

async function read(file) {
  const { url, limit, tooLarge } = byId("document").dataset;
  if (file.size > limit) return toast(tooLarge);
  const body = new FormData();
  body.append("file", file);
  body.append("csrfmiddlewaretoken", csrfToken());
  const response = await fetch(url, { method: "POST", body }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer) return toast(explain({ status: response?.status }));
  if (answer.error || answer.warning) toast(answer.error || answer.warning);
  if (answer.error) return;
  byId("id_text").value = [byId("id_text").value, answer.text].filter(Boolean).join("\n\n");
  setAttached({ ...attached(), [answer.id]: answer.filename });
}

async function readAll(files) {
  // A petition saved meanwhile would go without its document.
  byId("attach").disabled = byId("save").disabled = true;
  for (const file of [...files]) await read(file);
  byId("attach").disabled = byId("save").disabled = false;
  byId("document").value = "";
}

document.addEventListener("click", ({ target }) => target.closest("#attach") && byId("document").click());
document.addEventListener("change", ({ target }) => target.id === "document" && readAll(target.files));
for (const name of ["dragover", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (name === "drop") readAll(event.dataTransfer.files);
  });
}
