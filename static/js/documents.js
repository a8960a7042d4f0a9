// A dropped document is added to the account, and stays attached. What could not be read of it is listed below.

import { explain } from "./app.js";
import { csrfToken } from "./session.js";

const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const attached = () => JSON.parse(byId("id_attachments").value || "null") ?? {};  // {id: {filename, unread}}

let refusals = [];
let queue = Promise.resolve();
let pending = 0;

function setAttached(documents) {
  byId("id_attachments").value = JSON.stringify(documents);
  listAttachments();
  byId("id_text").dispatchEvent(new Event("input", { bubbles: true }));
}

export function listAttachments() {
  const chips = Object.entries(attached()).map(([id, { filename }]) => {
    const title = byId("attached").dataset.remove;
    const chip = element("button", { type: "button", className: "button small", textContent: `${filename} ✕`, title });
    chip.addEventListener("click", () => setAttached({ ...attached(), [id]: undefined }));
    return chip;
  });
  byId("attached").replaceChildren(...chips);
  const notice = (kind) => (textContent) => element("p", { className: `notice ${kind}`, textContent });
  const unread = Object.values(attached()).flatMap((document) => document.unread ?? []);
  byId("unread").replaceChildren(...unread.map(notice("warning")), ...refusals.map(notice("error")));
}

async function upload(file) {
  const { url, limit, tooLarge } = byId("document").dataset;
  if (file.size > limit) return { error: tooLarge };
  const body = new FormData();
  body.append("file", file);
  body.append("csrfmiddlewaretoken", csrfToken());
  const response = await fetch(url, { method: "POST", body }).catch(() => null);
  return (await response?.json().catch(() => null)) ?? { error: explain({ status: response?.status }) };
}

async function read(file) {
  byId("reading").textContent = `${byId("reading").dataset.message} ${file.name}…`;
  const { id, filename, text, unread, error } = await upload(file);
  byId("reading").textContent = "";
  if (error) {
    refusals.push(`${file.name}: ${error}`);
    return listAttachments();
  }
  byId("id_text").value = [byId("id_text").value, text].filter(Boolean).join("\n\n");
  setAttached({ ...attached(), [id]: { filename, unread } });
}

// A petition saved while a document is being read would go without it.
function count(change) {
  pending += change;
  byId("attach").disabled = byId("save").disabled = pending > 0;
}

function readAll(files) {
  if (!pending) refusals = [];
  for (const file of [...files]) {
    count(+1);
    queue = queue.then(() => read(file)).finally(() => count(-1));
  }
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
document.addEventListener("draft:restored", listAttachments);
listAttachments();
