// Small helps for plain forms, asked for with data attributes.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  if (event.submitter?.dataset.busy) toggleBusy(event.submitter);
});

// Going back restores the page as it was left.
addEventListener("pageshow", () => document.querySelectorAll("[data-busy]:disabled").forEach(toggleBusy));

function toggleBusy(button) {
  [button.textContent, button.dataset.busy] = [button.dataset.busy, button.textContent];
  button.disabled = !button.disabled;
}

// The server refuses these too, but only once they have been sent.
document.addEventListener("change", ({ target }) => {
  if (!target.files) return;
  const { mostBytes, mostFiles } = target.dataset;
  const bytes = [...target.files].reduce((sum, file) => sum + file.size, 0);
  let refusal = "";
  if (bytes > mostBytes) refusal = `An upload can hold up to ${mostBytes / 1024 ** 3} GiB. Split it into parts.`;
  if (target.files.length > mostFiles) refusal = `Choose up to ${mostFiles} files at a time, or a ZIP of them all.`;
  target.setCustomValidity(refusal);
  target.reportValidity();
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  const field = document.getElementById(target.dataset.copy);
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    target.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages served over plain HTTP.
    target.textContent = "Selected: now copy it";
  }
});
