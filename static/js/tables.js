// On a phone a table's rows fold into blocks and its headings are hidden, so each cell is labelled
// with its column's heading. A table whose template gives labels keeps those.

/** @param {HTMLTableRowElement} row The cell in each column: one that spans three is there three times. */
const byColumn = (row) => [...row.cells].flatMap((cell) => Array.from({ length: cell.colSpan }, () => cell));

/** @param {HTMLTableElement} table */
function label(table) {
  const [...headingRows] = table.tHead?.rows ?? [];
  const headings = headingRows.map(byColumn);
  for (const row of table.rows) {
    if (headingRows.includes(row)) continue;
    byColumn(row).forEach((cell, column) => {
      const namesTheRow = cell.tagName === "TH" || (column === 0 && !cell.matches(".num"));
      if (namesTheRow || cell.colSpan > 1 || !cell.innerHTML.trim()) return;
      const above = headings.map((cells) => cells[column]).filter((each) => each?.matches(":not(:has(.visually-hidden))"));
      const words = above.map((each) => each.textContent.trim()).filter(Boolean);
      if (words.length) cell.dataset.label = words.join(": ");
    });
  }
}

function labelAll() {
  for (const table of document.querySelectorAll("table")) {
    if (!table.querySelector("[data-label]")) label(table);
  }
}

labelAll();
document.addEventListener("htmx:afterSwap", labelAll);
