// Which other records with the same words the next decision goes for.

const ALWAYS_TICK = "holdback:tick-repeats";

export class Repeats {
  chosen = new Set();
  previewed = false;

  constructor(bench, onChange) {
    this.panel = bench.querySelector("#repeats");
    if (!this.panel) return;
    this.boxes = [...this.panel.querySelectorAll("input")];
    this.heading = this.panel.querySelector("#repeat-count");
    this.offer = this.heading.textContent;
    this.panel.addEventListener("change", ({ target }) => {
      this.chosen[target.checked ? "add" : "delete"](Number(target.value));
      onChange();
    });
    if (sessionStorage.getItem(ALWAYS_TICK)) this.#tickHere(true);
  }

  get #allHere() {
    return this.boxes.length > 0 && this.boxes.every((box) => this.chosen.has(Number(box.value)));
  }

  #tickHere(on) {
    for (const box of this.boxes) this.chosen[on ? "add" : "delete"](Number(box.value));
  }

  /** Tick or untick those in this document. The choice carries over to the next records in this tab. */
  toggleHere() {
    if (!this.boxes?.length) return;
    const on = !this.#allHere;
    sessionStorage.setItem(ALWAYS_TICK, on ? "yes" : "");
    this.#tickHere(on);
  }

  choose(records) {
    this.chosen = new Set(records);
    this.previewed = true;
  }

  /** Ticks from the preview are out of sight, so they must not outlast a cancelled draft. */
  forgetPreview() {
    if (!this.previewed) return;
    this.chosen.clear();
    this.previewed = false;
  }

  /** `applicable` is false once the words have been changed. */
  draw(applicable) {
    if (!this.panel) return;
    for (const box of this.boxes) {
      box.checked = applicable && this.chosen.has(Number(box.value));
      box.disabled = !applicable;
    }
    const count = applicable ? this.chosen.size : 0;
    this.heading.textContent = count ? `Also deciding ${count} more` : this.offer;
    this.panel.querySelector("[aria-pressed]")?.setAttribute("aria-pressed", applicable && this.#allHere);
  }
}
