// Which other records with the same words the next decision goes for.

import { byId } from "./elements.js";

const ALWAYS_TICK = "holdback:tick-repeats";

export class Repeats {
  /** @type {Set<number>} */
  chosen = new Set();
  /**
   * Those that the person has unticked. The preview starts with all the others ticked.
   * @type {Set<number>}
   */
  unticked = new Set();
  previewed = false;

  /**
   * @param {HTMLElement} bench
   * @param {() => void} onChange
   */
  constructor(bench, onChange) {
    this.panel = bench.querySelector("#repeats");
    /** One for each repeat in this document. */
    this.boxes = [...(this.panel?.querySelectorAll("input") ?? [])];
    this.offer = this.panel?.querySelector("#repeat-count")?.textContent ?? "";
    for (const box of this.boxes) {
      box.addEventListener("change", () => {
        this.#tick(Number(box.value), box.checked);
        onChange();
      });
    }
    if (sessionStorage.getItem(ALWAYS_TICK)) this.#tickHere(true);
  }

  get #allHere() {
    return this.boxes.length > 0 && this.boxes.every((box) => this.chosen.has(Number(box.value)));
  }

  /**
   * @param {number} record
   * @param {boolean} on
   */
  #tick(record, on) {
    (on ? this.chosen : this.unticked).add(record);
    (on ? this.unticked : this.chosen).delete(record);
  }

  /** @param {boolean} on */
  #tickHere(on) {
    for (const box of this.boxes) this.#tick(Number(box.value), on);
  }

  /** Tick or untick those in this document. The choice carries over to the next records in this tab. */
  toggleHere() {
    if (!this.boxes.length) return;
    const on = !this.#allHere;
    sessionStorage.setItem(ALWAYS_TICK, on ? "yes" : "");
    this.#tickHere(on);
  }

  /**
   * A cancelled preview ticks nothing, but what was unticked in it stays so.
   * @param {{ confirmed: boolean, ticks: Map<number, boolean> }} preview
   */
  takePreview({ confirmed, ticks }) {
    if (confirmed) this.chosen.clear();
    for (const [record, on] of ticks) if (confirmed || !on) this.#tick(record, on);
    this.previewed ||= confirmed;
  }

  /** Ticks from the preview are out of sight, so they must not outlast a cancelled draft. */
  forgetPreview() {
    if (!this.previewed) return;
    this.chosen.clear();
    this.previewed = false;
  }

  /**
   * Take over the ticks of the same mention, as it was shown before.
   * @param {Repeats} earlier
   */
  resume({ chosen, unticked, previewed }) {
    if (this.panel) Object.assign(this, { chosen, unticked, previewed });
  }

  /** @param {boolean} applicable False once the words have been changed. */
  draw(applicable) {
    if (!this.panel) return;
    for (const box of this.boxes) {
      box.checked = applicable && this.chosen.has(Number(box.value));
      box.disabled = !applicable;
    }
    const count = applicable ? this.chosen.size : 0;
    byId("repeat-count").textContent = count ? `Also deciding ${count} more` : this.offer;
    this.panel.querySelector("[aria-pressed]")?.setAttribute("aria-pressed", String(applicable && this.#allHere));
  }
}
