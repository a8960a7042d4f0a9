// A page may stay open while its session ends, or while someone signs in from another tab.

/** Who the page was made for. Empty on the sign-in and error pages. */
export const user = document.getElementById("drafts")?.dataset.user ?? "";

/** Signing in replaces the token, so it is read from its cookie at the time of sending. */
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "";

export const reload = () => location.replace(location.pathname + location.search);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  detail.formData.delete("csrfmiddlewaretoken");
});

document.addEventListener("submit", ({ target: form }) => {
  if (form.elements.csrfmiddlewaretoken && csrfToken()) form.elements.csrfmiddlewaretoken.value = csrfToken();
  if (form.id !== "sign-out") return;
  sessionStorage.clear();
  sessionStorage.setItem("signed-out", "");
});

// One person's open tabs must not be read by the next person, nor post under the next person's name.
if (user || "signed-out" in sessionStorage) localStorage.setItem("user", user);
sessionStorage.removeItem("signed-out");
addEventListener("storage", ({ key, newValue }) => {
  if (!user || key !== "user" || newValue === user) return;
  document.body.replaceChildren();
  reload();
});
