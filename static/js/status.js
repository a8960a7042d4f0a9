// A report that can no longer be refreshed is hidden, or it would go on saying that all is well.

const report = document.getElementById("report");

report.addEventListener("htmx:afterRequest", ({ detail }) => {
  report.hidden = !detail.successful;
  document.getElementById("unreachable").hidden = !report.hidden;
});
