// The mention as the person is shaping it, before it is decided.

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export class Draft {
  /** The mentions of a split that have their codes already. */
  parts = [];
  /** Whether another part follows this one. */
  splitting = false;
  editing = false;
  letters = false;
  active = 0;
  denialChosen = false;
  /** The next selection becomes a piece of its own, not the whole mention. */
  piecing = false;
  /** It is all of a text that has no record yet. */
  whole = false;
  /** The attributes that the person has set. */
  chosen = {};
  /** What the text's cues say of a new mention's attributes. */
  cued = {};

  /** With no `mark`, a mention that is being added. `types` begins with the page's own. */
  constructor(text, mark, types) {
    this.types = types;
    this.type = types[0];
    this.text = text;
    this.mark = mark;
    this.pieces = structuredClone(mark?.segments ?? []);
    this.denied = mark?.denied ?? false;
  }

  get retyped() {
    return this.type.id !== this.types[0].id;
  }

  /** A choice for each attribute of its type. */
  get attributes() {
    return this.#choices({ ...(this.mark?.attributes ?? this.cued), ...this.chosen });
  }

  #choices(given) {
    const pairs = this.type.attributes.map(({ name, choices }) => [name, choices.includes(given[name]) ? given[name] : choices[0]]);
    return Object.fromEntries(pairs);
  }

  /** Whether it has these attributes. */
  hasAttributes(given) {
    return Object.entries(this.attributes).every(([name, choice]) => given[name] === choice);
  }

  nextChoice(which) {
    const { name, choices } = this.type.attributes[which] ?? {};
    if (name) this.chosen[name] = choices[(choices.indexOf(this.attributes[name]) + 1) % choices.length];
  }

  nextType() {
    this.type = this.types[(this.types.findIndex(({ id }) => id === this.type.id) + 1) % this.types.length];
  }

  get piece() {
    return this.pieces[this.active];
  }

  get moved() {
    return !same(this.pieces, this.mark?.segments ?? []);
  }

  get segments() {
    return this.moved ? this.text.join(this.pieces) : this.pieces;
  }

  get quote() {
    return this.text.quote(this.segments) || (this.mark?.quote ?? "");
  }

  get inSplit() {
    return this.splitting || this.parts.length > 0;
  }

  /** Whether it differs from the mention as it came. */
  get changed() {
    const described = this.denied !== (this.mark?.denied ?? false) || !this.hasAttributes(this.#choices(this.mark?.attributes ?? this.cued));
    return (this.moved && !this.whole) || this.inSplit || this.retyped || described;
  }

  /** Whether the decision would be about the record's own words, and so could go for its repeats. */
  get plain() {
    return Boolean(this.mark) && !this.moved && !this.inSplit && !this.retyped;
  }

  get #units() {
    return this.text.units(this.letters);
  }

  #unitAfter(offset) {
    return this.#units.find(([start]) => start >= offset);
  }

  #unitBefore(offset) {
    return this.#units.findLast(([, end]) => end <= offset);
  }

  #put(span) {
    if (span) this.pieces[this.active] = [...span];
  }

  set(segments) {
    this.pieces = structuredClone(segments);
    this.active = segments.length - 1;
  }

  /** Start editing. With no words yet, begin at a word of the lost quote, or at the first from `offset` on. */
  edit(offset = this.text.start) {
    if (!this.pieces.length) {
      const longestFirst = (this.mark?.quote.split(" ") ?? []).sort((a, b) => b.length - a.length);
      const [likely] = longestFirst.flatMap((word) => this.text.find(word));
      this.#put(likely ?? this.#unitAfter(offset) ?? this.#units.at(-1));
    }
    this.editing = this.pieces.length > 0;
  }

  moveEnd(forward) {
    const [start, end] = this.piece;
    const unit = forward ? this.#units.find((each) => each[1] > end) : this.#units.findLast((each) => each[1] < end);
    if (unit && unit[1] > start) this.#put([start, unit[1]]);
  }

  moveStart(forward) {
    const [start, end] = this.piece;
    const unit = forward ? this.#unitAfter(start + 1) : this.#units.findLast((each) => each[0] < start);
    if (unit && unit[0] < end) this.#put([unit[0], end]);
  }

  hop(forward) {
    this.#put(forward ? this.#unitAfter(this.piece[1]) : this.#unitBefore(this.piece[0]));
  }

  /** The next place with these words; `again` moves on from the present one. */
  find(words, again) {
    const places = this.text.find(words);
    this.#put(places.find(([start]) => start >= this.piece[0] + (again ? 1 : 0)) ?? places[0]);
    return places.length > 0;
  }

  addPiece() {
    const [first, last] = [this.segments[0][0], this.segments.at(-1)[1]];
    // A word is left out, or the new piece would only lengthen the last.
    const gap = this.#unitAfter(last);
    const before = this.#unitBefore(first);
    const unit = (gap && this.#unitAfter(gap[1])) ?? (before && this.#unitBefore(before[0]));
    if (!unit) return;
    this.active = this.pieces.push([...unit]) - 1;
    this.piecing = true;
  }

  removePiece() {
    if (this.pieces.length > 1) this.set(this.pieces.toSpliced(this.active, 1));
  }

  nextPiece() {
    this.active = (this.active + 1) % this.pieces.length;
  }

  /** Take a selection as the mention, or as one more piece of it. */
  select(span, extra) {
    if (this.piecing) this.#put(span);
    else this.set(extra ? [...this.pieces, span] : [span]);
    this.piecing = false;
    this.editing = true;
  }

  /** Keep this part of a split, and go on to the words of the original that come after it. */
  nextPart(mention) {
    this.parts.push(mention);
    this.splitting = false;
    const end = (this.mark?.segments.at(-1) ?? this.piece)[1];
    const rest = this.#unitAfter(mention.segments[0][1]);
    this.set([rest && rest[0] < end ? [rest[0], end] : (rest ?? this.piece)]);
    this.editing = true;
  }
}
