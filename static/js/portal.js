// What every page for citizens does. Each works without it, and it stores nothing in the browser.

// A page that answered a form can no longer be had again by reloading, or by going back to it.
history.replaceState(null, "", location.href);

export function show(main) {
  const current = document.querySelector("main");
  if (current !== main) current.replaceWith(main);
  main.querySelectorAll("[data-print]").forEach((button) => (button.hidden = false));
}

show(document.querySelector("main"));

function wipe() {
  document.title = "";
  document.body.textContent = "";
}

// The browser may keep a page in memory for its Back button, with whatever was typed or shown.
addEventListener("pagehide", wipe);
addEventListener("pageshow", (event) => event.persisted && location.reload());

document.addEventListener("click", (event) => {
  const exit = event.target.closest("[data-exit]");
  if (exit) {
    event.preventDefault();
    wipe();
    location.replace(exit.dataset.exit);
  }
  if (event.target.closest("[data-print]")) print();
});

// A phone's picker forgets the earlier choice each time, so the files are gathered here, and can be removed.
const gathered = new WeakMap();

document.addEventListener("change", ({ target: input }) => {
  if (!input.dataset.maxFiles) return;
  const earlier = gathered.get(input) || [];
  const isNew = (file) => !earlier.some((each) => each.name === file.name && each.size === file.size);
  choose(input, [...earlier, ...[...input.files].filter(isNew)]);
});

export function choose(input, files) {
  const transfer = new DataTransfer();
  files.forEach((file) => transfer.items.add(file));
  input.files = transfer.files;
  gathered.set(input, files);

  const list = input.parentNode.querySelector(".chosen") || add(input.parentNode, "ul", { className: "chosen" });
  list.textContent = "";
  for (const file of files) {
    const row = add(list, "li", { textContent: file.name });
    const remove = add(row, "button", { type: "button", className: "button", textContent: input.dataset.remove });
    remove.setAttribute("aria-label", `${input.dataset.remove} ${file.name}`);
    remove.onclick = () => {
      choose(input, files.filter((each) => each !== file));
      input.focus();
    };
  }

  const { maxFiles, maxBytes, tooMany, tooLarge } = input.dataset;
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  input.setCustomValidity(files.length > maxFiles ? tooMany : bytes > maxBytes ? tooLarge : "");
  input.reportValidity();
}

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}
