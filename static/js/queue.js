// The queue's keys. Letters always look for an area, so typing its name can never set something else off.

import "./highlights.js";
import "./offers.js";
import "./typeahead.js";

// The second half of a double click or of a bounced key must not decide a petition that nobody has read.
const PAUSE_MS = 300;

const byId = (id) => document.getElementById(id);

function open(review) {
  review.focus({ preventScroll: true });
  setTimeout(() => (review.dataset.ready = ""), PAUSE_MS);
}

document.addEventListener("htmx:beforeRequest", (event) => {
  const acts = event.detail.requestConfig.verb === "post" && event.target.closest("#review");
  if (acts && !("ready" in byId("review").dataset)) event.preventDefault();
});

// Enter in a tick box would otherwise press the first suggestion.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("#decision input")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.repeat || target.closest(".sidebar") || document.querySelector("dialog[open]")) return;
  if (key === "Escape") {
    document.querySelector(".tools details[open]")?.removeAttribute("open");
    return byId("review").focus({ preventScroll: true });
  }
  if (target.matches("textarea, select, #other, #place input")) return;
  // Brazilian laptops type / and ? with AltGr, which Windows reports as Ctrl and Alt.
  if (!event.getModifierState("AltGraph")) {
    if (event.altKey) return;
    if (event.ctrlKey || event.metaKey) return key.toLowerCase() === "z" && !event.shiftKey && byId("undo")?.click();
  }
  if (key === "Enter" && target.matches("a, button, summary, input")) return;

  if (key === "+" && byId("note")) {
    event.preventDefault();
    byId("note").open = true;
    byId("note").querySelector("textarea").focus();
  } else if (key === "-" && byId("outcomes")) {
    byId("outcomes").querySelector("button").focus();
  } else if (/^\p{L}$/u.test(key) && byId("other")) {
    byId("other").value = "";
    byId("other").focus();
  } else {
    const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (control) event.preventDefault();  // or the key would be typed into the dialog that it opens
    control?.click();
  }
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id === "review") open(target);
  if (target.id === "narrow") target.querySelector("select").focus();
});
open(byId("review"));
