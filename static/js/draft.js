// Keeps what was typed into any form until the server has stored it, and fills it in whenever that form is shown
// again: after a reload, a new sign-in, or an htmx swap such as an undo. Forms need no markup for this.
//
// A draft lives in the tab's sessionStorage, encrypted with a key that comes only in its author's pages.

import { reload, user } from "./session.js";

const REFUSED = '.notice.error[role="alert"], [aria-invalid="true"]';
const SENT = "draft-sent";

const template = document.getElementById("drafts");
const drafts = new Map();  // by form id: {field name: [values]}
const seen = new WeakSet();

const isChoice = ({ type }) => type === "checkbox" || type === "radio";
const target = (form) => form.getAttribute("hx-post") ?? form.getAttribute("action") ?? location.pathname;

/** Names a form by its author and by where it posts, which includes the petition. Null if it keeps no draft. */
function idOf(form) {
  const keeps = user && form?.matches("[method=post], [hx-post]") && !form.matches("[data-autosubmit], [data-no-draft]");
  if (!keeps || form.querySelector("[type=password], [autocomplete=one-time-code]")) return null;
  const position = [...document.forms].filter((other) => target(other) === target(form)).indexOf(form);
  return `draft ${user} ${target(form)} ${position}`;
}

/** Of the hidden fields, only those marked `data-draft`: a token or a revision must come fresh. */
const fieldsOf = (form) =>
  [...form.elements].filter((field) => field.name && field.matches("[data-draft], :not(button, [type=hidden], [type=file])"));

function valuesOf(field) {
  if (field.options) return [...field.selectedOptions].map(({ value }) => value);
  return isChoice(field) && !field.checked ? [] : [field.value];
}

function read(form, names) {
  const values = (name) => fieldsOf(form).filter((field) => field.name === name).flatMap(valuesOf);
  return Object.fromEntries(names.map((name) => [name, values(name)]));
}

// Browsers offer WebCrypto only over HTTPS and on localhost. Over plain HTTP a draft is stored as it is.
const key = user && crypto.subtle?.importKey("raw", bytesOf(template.dataset.key), "AES-GCM", false, ["encrypt", "decrypt"]);

function bytesOf(hex) {
  return Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
}

async function encrypt(text) {
  if (!key) return text;
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const data = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await key, new TextEncoder().encode(text));
  return [...iv, ...new Uint8Array(data)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function decrypt(stored) {
  if (!key) return stored;
  const bytes = bytesOf(stored);
  const data = await crypto.subtle.decrypt({ name: "AES-GCM", iv: bytes.slice(0, 12) }, await key, bytes.slice(12));
  return new TextDecoder().decode(data);
}

/** Only the fields that were touched, so that a restored draft does not undo a colleague's change to the others. */
async function save(form, touched) {
  const id = idOf(form);
  if (!id || !fieldsOf(form).includes(touched)) return;
  const marked = [...form.querySelectorAll("[data-draft]")].map(({ name }) => name);
  const draft = read(form, [...Object.keys(drafts.get(id) ?? {}), ...marked, touched.name]);
  drafts.set(id, draft);
  const stored = await encrypt(JSON.stringify(draft));
  if (drafts.get(id) !== draft) return;  // replaced or discarded meanwhile
  try {
    sessionStorage.setItem(id, stored);
  } catch {
    // Past the browser's quota, which is many times the longest account. The earlier draft stays.
  }
}

function discard(id) {
  drafts.delete(id);
  sessionStorage.removeItem(id);
}

function restore(form) {
  const draft = !seen.has(form) && drafts.get(idOf(form));
  seen.add(form);
  if (!draft || JSON.stringify(draft) === JSON.stringify(read(form, Object.keys(draft)))) return;
  for (const field of fieldsOf(form).filter(({ name }) => name in draft)) {
    const values = draft[field.name];
    if (isChoice(field)) field.checked = values.includes(field.value);
    else if (field.options) for (const option of field.options) option.selected = values.includes(option.value);
    else field.value = values[0] ?? "";
    field.closest("details")?.setAttribute("open", "");
  }
  if (!form.querySelector(REFUSED)) (form.querySelector("[data-draft-notice]") ?? form).prepend(template.content.cloneNode(true));
  if (!document.querySelector("dialog[open]")) form.closest("dialog")?.showModal();
  form.dispatchEvent(new Event("draft:restored", { bubbles: true }));
}

const restoreAll = () => [...document.forms].forEach(restore);

async function load() {
  // A plain form was stored if this page is the server's answer to it, and shows no refusal.
  const sent = JSON.parse(sessionStorage.getItem(SENT));
  sessionStorage.removeItem(SENT);
  const wentBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (!user) return;
  if (sent?.from === document.referrer && !wentBack && !document.querySelector(REFUSED)) discard(sent.id);

  for (const id of Object.keys(sessionStorage).filter((name) => name.startsWith("draft "))) {
    if (id.startsWith(`draft ${user} `)) {
      const draft = await decrypt(sessionStorage.getItem(id)).then(JSON.parse).catch(() => discard(id));
      if (draft && !drafts.has(id)) drafts.set(id, draft);
    } else if (!key) discard(id);  // someone else's, and readable
  }
  restoreAll();
  document.addEventListener("htmx:afterSettle", restoreAll);
}

document.addEventListener("input", ({ target: field }) => save(field.form, field));

// Outside a field, the browser's own undo would erase what was last typed in one.
document.addEventListener("keydown", (event) => {
  const undoes = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (undoes && !event.target.matches(":read-write")) event.preventDefault();
});

addEventListener("submit", ({ target: form, defaultPrevented }) => {
  const sent = { id: idOf(form), from: location.href.split("#")[0] };
  if (sent.id && !defaultPrevented) sessionStorage.setItem(SENT, JSON.stringify(sent));
});

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig: { elt, verb } } }) => {
  const id = verb === "post" && !elt.hasAttribute("data-background") && idOf(elt.closest("form"));
  if (!id || xhr.status >= 400) return;
  const answer = Object.assign(document.createElement("template"), { innerHTML: xhr.responseText });
  if (!answer.content.querySelector(REFUSED)) discard(id);
});

// `data-discards` marks a button or link that gives the form up, as a dialog's Cancel does.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-discards], [data-closes]");
  const id = idOf(button?.closest("form"));
  if (id) discard(id);
  if (button?.dataset.discards === "reload") reload();
});

load();
