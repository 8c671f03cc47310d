// Marking mentions in a worked example. Offsets count code points, as the server's do.

const form = document.getElementById("example");
const [box, highlights, list, markButton, length, rowTemplate] = [
  "text", "highlights", "mentions", "mark", "length", "mention",
].map((id) => document.getElementById(id));

let letters = [...box.value];
let mentions = JSON.parse(form.elements.mentions.value || "[]");

const pointAt = (unit) => [...box.value.slice(0, unit)].length;
const slice = (start, end) => letters.slice(start, end).join("");

function selection() {
  let [start, end] = [pointAt(box.selectionStart), pointAt(box.selectionEnd)];
  while (start < end && /\s/.test(letters[start])) start++;
  while (start < end && /\s/.test(letters[end - 1])) end--;
  return start < end ? [start, end] : null;
}

// Parts that touch, or have only white space between them, are one part.
function joined(spans) {
  const parts = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = parts.at(-1);
    if (last && !slice(last[1], start).trim()) last[1] = Math.max(last[1], end);
    else parts.push([start, end]);
  }
  return parts;
}

function addSelection(mention) {
  mention.spans = joined([...mention.spans, selection()]);
  if (!mentions.includes(mention)) mentions.push(mention);
  box.focus();
  box.selectionStart = box.selectionEnd;
  draw();
}

// Mentions move with the text around them. One whose own words were edited is unmarked.
function followEdit() {
  const old = letters;
  letters = [...box.value];
  const shift = letters.length - old.length;
  const mostAfter = Math.min(old.length, letters.length - pointAt(box.selectionEnd));
  let [before, after] = [0, 0];
  while (after < mostAfter && old.at(-1 - after) === letters.at(-1 - after)) after++;
  while (before < Math.min(old.length, letters.length) - after && old[before] === letters[before]) before++;
  const moved = ([start, end]) => {
    if (end <= before) return [start, end];
    return start >= old.length - after ? [start + shift, end + shift] : null;
  };
  for (const mention of mentions) mention.spans = mention.spans.map(moved);
  mentions = mentions.filter(({ spans }) => spans.every(Boolean));
  draw();
}

function drawText() {
  const edges = [...new Set([0, letters.length, ...mentions.flatMap(({ spans }) => spans.flat())])];
  const pieces = edges.sort((a, b) => a - b).slice(1).map((right, index) => {
    const left = edges[index];
    const over = mentions.filter(({ spans }) => spans.some(([start, end]) => start <= left && left < end));
    const piece = document.createElement(over.length ? "mark" : "span");
    piece.classList.toggle("denied", over.every(({ denied }) => denied));
    piece.textContent = slice(left, right);
    return piece;
  });
  // The last line end keeps a final empty line as tall as it is in the text box.
  highlights.replaceChildren(...pieces, "\n");
  form.elements.mentions.value = JSON.stringify(mentions);
}

function row(mention) {
  const item = rowTemplate.content.cloneNode(true);
  item.querySelector("strong").textContent = mention.spans.map((span) => slice(...span)).join(" … ");
  const denied = item.querySelector("input");
  denied.checked = mention.denied;
  denied.addEventListener("change", () => {
    mention.denied = denied.checked;
    drawText();
  });
  item.querySelector("[name=extend]").addEventListener("click", () => addSelection(mention));
  item.querySelector("[name=remove]").addEventListener("click", () => {
    mentions = mentions.filter((other) => other !== mention);
    box.focus();
    draw();
  });
  return item;
}

function offerSelection() {
  for (const button of [markButton, ...list.querySelectorAll("[name=extend]")]) button.disabled = !selection();
}

function draw() {
  mentions.sort((a, b) => a.spans[0][0] - b.spans[0][0]);
  drawText();
  list.replaceChildren(...mentions.map(row));
  length.textContent = `${letters.length} of ${box.dataset.most} characters`;
  box.setCustomValidity(letters.length > box.dataset.most ? `Keep it to ${box.dataset.most} characters.` : "");
  offerSelection();
}

markButton.addEventListener("click", () => addSelection({ spans: [], denied: false }));
box.addEventListener("input", followEdit);
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !selection()) return;
  event.preventDefault();
  addSelection({ spans: [], denied: false });
});
for (const name of ["selectionchange", "select"]) document.addEventListener(name, offerSelection);
draw();
