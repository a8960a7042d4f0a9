// The split form. Each row has a tick box for every part; this adds the keys, the previews and cutting a row.

// A bounced key must not confirm a division that nobody has read.
const PAUSE_MS = 300;

const form = document.getElementById("split");
const cards = [...form.querySelectorAll(".part")];
const rows = () => [...form.querySelectorAll(".passage")];
const boxes = (row) => [...row.querySelectorAll("input")];
const box = (row, name) => row.querySelector(`[name="${name}"]`);
const isText = (row) => row.dataset.value.startsWith("text:");
const isNumber = (input) => input.name.startsWith("part-");
let current = rows()[0];

/** Tick a box. Only several parts can be ticked together, and only when `adding`. */
function tick(input, adding) {
  for (const other of boxes(input.closest(".passage"))) {
    if (other !== input && !(adding && isNumber(input) && isNumber(other))) other.checked = false;
  }
}

function refresh() {
  const content = rows().filter((row) => row.closest("[data-kind]").dataset.kind !== "flag");
  const used = cards.map((card, n) => n < form.dataset.existing || content.some((row) => box(row, `part-${n + 1}`).checked));
  const shown = Math.max(2, used.lastIndexOf(true) + 1);
  cards.forEach((card, n) => {
    const given = content.filter((row) => box(row, `part-${n + 1}`).checked);
    card.hidden = n >= shown;
    card.querySelector(".preview").textContent = given.map((row) => row.querySelector(".words").textContent).join(" ");
    const area = card.querySelector("select")?.selectedOptions[0];
    if (area) card.querySelector(".route").textContent = area.dataset.route;
  });
  for (const label of form.querySelectorAll(".ticks [data-part]")) label.hidden = label.dataset.part > shown + 1;
  for (const row of rows()) {
    const ticked = boxes(row).filter((input) => input.checked);
    row.classList.toggle("missing", !ticked.length && !("optional" in row.dataset));
    row.dataset.part = ticked.length === 1 && isNumber(ticked[0]) ? ticked[0].name.slice(-1) : "";
  }
}

/** Make the selected words a row of their own, and return it. Offsets are code points, as on the server. */
function cutSelection() {
  const selection = getSelection();
  const node = selection.anchorNode;
  const row = node?.parentElement?.closest(".passage");
  if (selection.isCollapsed || !row || node !== selection.focusNode || !isText(row) || !node.parentElement.matches(".words")) return null;
  const text = node.data;
  let { startOffset: start, endOffset: end } = selection.getRangeAt(0);
  while (start > 0 && /\S\S/.test(text.slice(start - 1, start + 1))) start--;
  while (end < text.length && /\S\S/.test(text.slice(end - 1, end + 1))) end++;
  if (!text.slice(start, end).trim()) return null;

  const [, source, first] = row.dataset.value.split(":");
  const offset = (index) => Number(first) + [...text.slice(0, index)].length;
  const pieces = [[0, start], [start, end], [end, text.length]].map(([from, to]) => {
    const words = text.slice(from, to).trim();
    if (!words) return null;
    const at = text.indexOf(words, from);
    const piece = row.cloneNode(true);
    piece.querySelector(".words").textContent = words;
    piece.ariaLabel = words.slice(0, 80);
    piece.dataset.value = `text:${source}:${offset(at)}:${offset(at + words.length)}`;
    for (const input of boxes(piece)) input.value = piece.dataset.value;
    return piece;
  });
  selection.removeAllRanges();
  row.replaceWith(...pieces.filter(Boolean));
  return pieces[1];
}

function focus(row) {
  if (!row) return;
  current = row;
  row.focus();
}

function give(name, adding) {
  const row = cutSelection() ?? current;
  const input = box(row, name);
  if (!input) return;
  input.checked = !(input.checked && (adding || "optional" in row.dataset));
  tick(input, adding);
  refresh();
  focus(adding ? row : (rows()[rows().indexOf(row) + 1] ?? row));
}

// Pressing on a tick box would otherwise drop the selection before the click.
form.addEventListener("mousedown", (event) => event.target.closest(".ticks") && event.preventDefault());

form.addEventListener("click", (event) => {
  const label = event.target.closest(".ticks label");
  if (!label) return;
  const input = label.querySelector("input");
  const piece = cutSelection();
  current = piece ?? input.closest(".passage");
  if (piece) {
    event.preventDefault();
    box(piece, input.name).checked = true;
  }
  if (piece || (event.target === input && input.checked)) tick(box(current, input.name), event.shiftKey || !isText(current));
  refresh();
});

form.addEventListener("change", refresh);
form.addEventListener("focusin", ({ target }) => (current = target.closest(".passage") ?? current));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest(".sidebar")) return;
  const digit = event.shiftKey ? event.code.match(/^Digit(\d)$/)?.[1] : key.match(/^\d$/)?.[0];
  const inSelect = target.matches("select");
  if (key === "Enter" && !target.matches("a, button")) {
    event.preventDefault();
    if ("ready" in form.dataset && !event.repeat) form.requestSubmit();
  } else if (key === "Escape") {
    inSelect ? focus(current) : document.getElementById("back").click();
  } else if (digit || key === "-") {
    event.preventDefault();
    give(key === "-" ? "kept" : digit === "0" ? "all" : `part-${digit}`, event.shiftKey);
    if (digit > 0) form.dataset.last = digit;
  } else if (["ArrowUp", "ArrowDown"].includes(key) && !inSelect) {
    event.preventDefault();
    focus(rows()[rows().indexOf(current) + (key === "ArrowUp" ? -1 : 1)]);
    delete form.dataset.last;
  } else if (/^\p{L}$/u.test(key) && !inSelect) {
    // For the part just chosen, or else this row's. The browser then takes the letter as typed in the list.
    form.elements[`area-${form.dataset.last ?? current.dataset.part}`]?.focus();
  }
});

refresh();
current.focus({ preventScroll: true });
setTimeout(() => (form.dataset.ready = ""), PAUSE_MS);
