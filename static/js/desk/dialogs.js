// The bench's modal dialogs.

const byId = (id) => document.getElementById(id);

/** Open a dialog. Resolves with whether it was confirmed. */
export function ask(id, focus) {
  const dialog = byId(id);
  dialog.returnValue = "";
  dialog.showModal();
  focus?.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/** Resolves with the note, or with null if the person cancelled. */
export async function askForNote(title, required) {
  const field = byId("note-words");
  byId("note-title").textContent = title;
  Object.assign(field, { value: "", required });
  return (await ask("note", field)) ? field.value : null;
}

/** Resolves with the ids of the records that stayed ticked, or with null. */
export async function askForRepeats(html, ticked) {
  const rows = byId("preview-rows");
  rows.innerHTML = html;
  const boxes = [...rows.querySelectorAll("input")];
  if (ticked) for (const box of boxes) box.checked = ticked.has(Number(box.value));
  if (!(await ask("preview", boxes[0]))) return null;
  return boxes.filter((box) => box.checked).map((box) => Number(box.value));
}

byId("note-words").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit(event.target.form.querySelector("[value=yes]"));
});

byId("preview-rows").addEventListener("keydown", (event) => {
  const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!side) return;
  event.preventDefault();
  event.target.closest("label")?.[side]?.querySelector("input")?.focus();
});
