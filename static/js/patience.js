// A form whose answer takes a while says so, and cannot be sent twice meanwhile.

function setWaiting(form, waiting) {
  form.querySelector("[data-patience-note]").hidden = !waiting;
  for (const button of form.querySelectorAll("button")) button.disabled = waiting;
}

for (const form of document.querySelectorAll("form[data-patience]")) {
  form.addEventListener("submit", () => setWaiting(form, true));
  // The back button restores the page as it was left.
  window.addEventListener("pageshow", () => setWaiting(form, false));
}
