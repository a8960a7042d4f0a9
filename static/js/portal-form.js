// Sends the public form in the background, so that neither the text nor the files are lost to a mistake or a bad
// connection, and none of it enters the browser's history. In a flood, it does the proof of work.

import { choose, show } from "./portal.js";

const BATCH = 500;
let early = null; // the proof that was started while the person wrote

document.addEventListener("input", ({ target: { form } }) => {
  if (form && !early && Number(form.dataset.bits)) early = prove(form, form.dataset.bits, () => form.isConnected);
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.getAttribute("aria-busy") === "true" || !form.elements.files.reportValidity()) return;
  setBusy(form, true);
  try {
    await deliver(form);
  } catch (error) {
    say(form, error.reason || form.dataset.failed, "error");
  }
  setBusy(form, false);
});

// Not `disabled`, which would leave the fields out of what is sent.
function setBusy(form, busy) {
  form.setAttribute("aria-busy", busy);
  form.querySelectorAll(".card").forEach((card) => (card.inert = busy));
}

async function deliver(form) {
  let { status, page } = await post(form);
  while (status === 429 && page.forms.report) {
    const { elements, dataset } = page.forms.report;
    form.elements.ticket.value = elements.ticket.value;
    form.elements.turn.value = elements.turn.value;
    say(form, form.dataset.working, "warning");
    // The proof or the turn, whichever comes first.
    let waiting = true;
    const turn = new Promise((resolve) => setTimeout(resolve, dataset.wait * 1000));
    await Promise.race([turn, prove(form, dataset.bits, () => waiting)]);
    waiting = false;
    ({ status, page } = await post(form));
  }
  if (!page.forms.report && !page.getElementById("received")) {
    const reason = page.querySelector("main [role=alert]");
    throw Object.assign(new Error(status), { reason: reason && reason.textContent });
  }
  const files = [...form.elements.files.files];
  page.querySelectorAll("[data-without-script]").forEach((note) => note.remove());
  show(page.querySelector("main"));
  if (document.forms.report) choose(document.forms.report.elements.files, files);
  scrollTo(0, 0);
  document.querySelector("#problems, #received").focus();
}

function post(form) {
  const bar = say(form, form.dataset.sending, "info").appendChild(document.createElement("progress"));
  bar.setAttribute("aria-hidden", true);
  // Unlike fetch, it tells how much has been uploaded.
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total || 1, value: loaded });
    request.onerror = request.onabort = () => reject(new Error("no answer"));
    request.onload = () => {
      const page = new DOMParser().parseFromString(request.responseText, "text/html");
      resolve({ status: request.status, page });
    };
    request.open("POST", form.action);
    request.send(new FormData(form));
  });
}

// Finds a number with which the SHA-256 of "ticket:number" starts with that many zero bits.
async function prove(form, bits, isWanted) {
  if (!crypto.subtle) return new Promise(() => {}); // without HTTPS, there is only the wait
  const ticket = form.elements.ticket.value;
  const encoder = new TextEncoder();
  for (let first = 0; isWanted(); first += BATCH) {
    const hash = (_, offset) => crypto.subtle.digest("SHA-256", encoder.encode(`${ticket}:${first + offset}`));
    const hashes = await Promise.all(Array.from({ length: BATCH }, hash));
    const found = hashes.findIndex((each) => Math.clz32(new DataView(each).getUint32(0)) >= bits);
    if (found >= 0) {
      form.elements.proof.value = first + found;
      return;
    }
  }
}

function say(form, text, tone) {
  const region = form.querySelector("#progress");
  const note = Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: text });
  region.textContent = "";
  return region.appendChild(note);
}
