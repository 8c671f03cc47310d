// What is on the bench now: the server's last reply, and the person's draft on top of it.

import { Draft, same } from "./draft.js";
import { Menu } from "./menu.js";
import { Repeats } from "./repeats.js";
import { csrfToken, post } from "./server.js";
import { Text, paint, tag } from "./text.js";

const byId = (id) => document.getElementById(id);
const button = (command) => document.querySelector(`[data-command=${command}]`);

export const element = byId("bench");

export function say(message) {
  byId("said").textContent = byId("said").title = message;
}

export function complain(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

function badge(words, tone = "") {
  return Object.assign(document.createElement("span"), { className: `badge ${tone}`, textContent: words });
}

export class Bench {
  #menuFor;

  constructor({ html, state }, view, previous) {
    const samePage = previous?.state.document === state.document && previous?.state.offset === state.offset;
    const scrolled = samePage ? byId("text")?.scrollTop : 0;
    element.innerHTML = html;
    element.dataset.record = state.record ?? "";
    Object.assign(this, { html, state, view, focus: state.focus, since: performance.now() });
    this.empty = state.text === undefined;
    if (this.empty) {
      this.#drawCommands();
      return;
    }
    this.current = state.marks.findIndex((mark) => same(mark, this.focus));
    this.text = new Text(state);
    this.draft = new Draft(this.text, this.focus);
    this.#menuFor = structuredClone(this.draft.segments);
    this.menu = new Menu(element, this.focus, { onChange: () => this.drawChoice(), onError: complain });
    this.repeats = new Repeats(element, () => this.drawChoice());
    element.querySelector("form")?.addEventListener("submit", ({ target }) => {
      target.elements.csrfmiddlewaretoken.value = csrfToken();
    });
    this.#listUnplaced();
    this.draw(scrolled);
  }

  /** Whether there is something to decide: a mention, or words for a new one. */
  get hasSubject() {
    return !this.empty && (this.draft.mark ? !this.state.locked : this.draft.pieces.length > 0);
  }

  /** Begin again, with the mention as it came or, given null, with a new one. */
  restart(mark = this.focus) {
    this.draft = new Draft(this.text, mark);
    this.menu.tickCodesOf(mark);
  }

  /** Call it after any change to the draft. */
  draw(scrolled = byId("text").scrollTop) {
    const { draft, state } = this;
    paint(byId("text"), this.text, { ...state, draft, current: draft.mark ? this.current : -1 }, scrolled);
    byId("editor").hidden = !draft.editing;
    button("letters").setAttribute("aria-pressed", draft.letters);
    if (!same(draft.segments, this.#menuFor)) this.#followWords();
    this.drawChoice();
  }

  drawChoice() {
    const { draft, menu } = this;
    const part = draft.parts.length + 1;
    byId("draft-words").textContent = draft.quote ? `“${draft.quote}”` : "Concepts";
    const badges = [
      !draft.mark && draft.quote && badge("New", "badge-accent"),
      draft.mark && !draft.pieces.length && badge("Not in the text: e places it", "badge-warn"),
      (draft.splitting || part > 1) && badge(`Part ${part} of ${part + draft.splitting}`, "badge-accent"),
      draft.denied && badge("Denied", "badge-warn"),
    ];
    byId("draft-state").replaceChildren(...badges.filter(Boolean));
    byId("ticked").textContent = menu.ticked ? [...menu.ticked.values()].join(" + ") || "Tick each line." : "";
    button("several").setAttribute("aria-pressed", Boolean(menu.ticked));
    this.repeats.draw(draft.plain);
    this.#drawCommands();
  }

  #drawCommands() {
    const decidable = this.hasSubject;
    const existing = !this.empty && Boolean(this.draft.mark);
    const enabled = {
      undo: true,
      add: !this.empty,
      skip: !this.empty,
      complete: !this.empty,
      note: existing,
      reject: existing && decidable,
      refer: existing && !this.focus.seen,
    };
    for (const each of byId("commands").querySelectorAll("button")) {
      each.disabled = !(enabled[each.dataset.command] ?? decidable);
    }
    button("deny").setAttribute("aria-pressed", Boolean(this.draft?.denied));
    const more = this.draft?.plain && this.repeats.chosen.size;
    byId("accept-label").textContent = this.draft?.editing ? "Done" : more ? `Accept for ${more + 1}` : "Accept";
  }

  #followWords() {
    const { draft, state, view } = this;
    const segments = (this.#menuFor = structuredClone(draft.segments));
    if (same(segments, this.focus?.segments ?? [])) return this.menu.rebase();
    const request = async () => {
      const listing = await post("menu", { view, document: state.document, segments });
      // A new mention starts as denied where the text says so, unless the person has said otherwise.
      if (!draft.mark && !draft.denialChosen && same(segments, draft.segments) && draft.denied !== listing.denied) {
        draft.denied = listing.denied;
        if (this.menu.box.isConnected) this.draw();
      }
      return listing;
    };
    this.menu.rebase(request, draft.mark?.codes[0]);
  }

  #listUnplaced() {
    if (!this.state.stretch) return;
    this.state.marks.forEach((mark, index) => {
      if (mark.segments.length) return;
      byId("unplaced").append(tag(mark, index, index === this.current));
      byId("unplaced").hidden = false;
    });
  }
}
