// Reaching any area by a few letters of its name, its code or another name for it.

const byId = (id) => document.getElementById(id);
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
const shown = () => [...byId("areas").children].filter((option) => !option.hidden);

/** Lower is better, and -1 is no match. */
function rank({ dataset: { name, code, also } }, typed) {
  const words = ` ${fold(name)}`;
  const others = ` ${fold(`${code} ${also}`).replace(/\s+/g, " ")}`;
  return [words.startsWith(` ${typed}`), words.includes(` ${typed}`), others.includes(` ${typed}`)].indexOf(true);
}

function point(option) {
  for (const other of byId("areas").children) other.setAttribute("aria-selected", other === option);
  byId("other").setAttribute("aria-activedescendant", option?.id ?? "");
  option?.scrollIntoView({ block: "nearest" });
}

function choose(option) {
  byId("typed").value = option.dataset.code;
  byId("typed").click();
}

document.addEventListener("input", ({ target }) => {
  if (target.id !== "other") return;
  const typed = fold(target.value);
  for (const option of byId("areas").children) option.hidden = rank(option, typed) < 0;
  point(typed ? shown().sort((a, b) => rank(a, typed) - rank(b, typed))[0] : undefined);
});

document.addEventListener("keydown", (event) => {
  if (event.target.id !== "other") return;
  const options = shown();
  const current = options.findIndex((option) => option.getAttribute("aria-selected") === "true");
  if (event.key === "ArrowDown") point(options[(current + 1) % options.length]);
  else if (event.key === "ArrowUp") point(options.at(Math.max(current, 0) - 1));
  else if (event.key !== "Enter") return;
  else if (current >= 0 && !event.repeat) choose(options[current]);
  event.preventDefault();
});

for (const name of ["focusin", "focusout"]) {
  document.addEventListener(name, ({ target }) => {
    if (target.id === "other") target.setAttribute("aria-expanded", name === "focusin" || !!target.closest(".open"));
  });
}

// Keeping the focus in the box keeps the list open until the click lands.
document.addEventListener("mousedown", (event) => event.target.closest("#areas li") && event.preventDefault());
document.addEventListener("click", ({ target }) => target.closest("#areas li") && choose(target.closest("li")));
