// Limits on uploads, and buttons that copy a field, asked for with data attributes.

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
