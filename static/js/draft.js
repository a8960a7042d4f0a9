// A draft lives in the tab's own storage: it outlasts a reload or a new sign-in, and goes when the tab closes.

const fields = (form) => [...form.elements].filter(({ name }) => name && name !== "csrfmiddlewaretoken");
const isChoice = ({ type }) => type === "checkbox" || type === "radio";

export function save(form) {
  const kept = fields(form).filter((field) => !isChoice(field) || field.checked);
  sessionStorage.setItem(form.dataset.draft, JSON.stringify(kept.map(({ name, value }) => [name, value])));
}

/** Fill the form in, and return whether there was a draft. */
export function restore(form) {
  const stored = sessionStorage.getItem(form.dataset.draft);
  if (!stored) return false;
  const values = new URLSearchParams(JSON.parse(stored));
  for (const field of fields(form)) {
    if (isChoice(field)) field.checked = values.getAll(field.name).includes(field.value);
    else if (values.has(field.name)) field.value = values.get(field.name);
  }
  return true;
}

export function discard(form) {
  sessionStorage.removeItem(form.dataset.draft);
}
