// Everything that a key or a button can do.

import { complain, say } from "./bench.js";
import { ask, askForNote, askForRepeats } from "./dialogs.js";
import { same } from "./draft.js";
import { Menu } from "./menu.js";
import { explain, newToken } from "./server.js";
import { change, elsewhere, exchange, here, lookUp, onward, session, show } from "./session.js";

const byId = (id) => document.getElementById(id);

function about({ state, draft: { mark } }) {
  const place = mark && { segments: mark.segments, record: mark.record, seen: mark.seen };
  return { document: state.document, ...place };
}

/** Whether a decision would only say again what a person has said here. */
function restates(mark, [mention]) {
  if (!mention) return mark.state === "rejected";
  return mark.state === "reviewed" && same(mark.codes, mention.codes) && mark.denied === mention.denied;
}

function decide(bench, mentions, label) {
  const { draft, state } = bench;
  if (draft.plain && restates(draft.mark, mentions)) return show(onward());
  const repeats = draft.plain || !mentions.length ? [...bench.repeats.chosen] : [];
  // Adding a mention leaves the record that was on the desk to be decided.
  const added = session.reading ? elsewhere({ place: mentions[0]?.segments }) : here();
  const body = {
    view: draft.mark ? onward() : added,
    about: about(bench),
    mentions,
    repeats,
    shown: draft.mark ? state.shown : "",
    listed: bench.menu.listed,
    seconds: (performance.now() - bench.since) / 1000,
  };
  return change("decide", body, repeats.length ? `${label}, and ${repeats.length} more` : label);
}

/** Give the draft its concepts, as `[code, name]` pairs. None means that no concept exists. */
function answer(bench, concepts) {
  const { draft, menu } = bench;
  if (!draft.pieces.length) {
    say("Place the quote in the text first.");
    return commands.edit(bench);
  }
  const names = concepts.map(([, name]) => name).join(" + ") || "No concept";
  const label = `“${draft.quote}” → ${names}${draft.denied ? " (denied)" : ""}`;
  const mention = { segments: draft.segments, codes: concepts.map(([code]) => code), denied: draft.denied, label };
  if (!draft.splitting) {
    const mentions = [...draft.parts, mention];
    return decide(bench, mentions, mentions.map((each) => each.label).join("; "));
  }
  draft.nextPart(mention);
  menu.tickCodesOf(null);
  menu.input.blur();
  say(`${label}. Now mark the next part; nothing is saved until it has its code.`);
  bench.draw();
}

function reject(bench) {
  if (!bench.draft.mark) return commands.cancel(bench);
  // The draft may have been reshaped, but it is the record that is not a mention.
  if (!bench.draft.plain) bench.repeats.chosen.clear();
  return decide(bench, [], `“${bench.focus.quote}” → Not a mention`);
}

/** A command that changes the draft, which is then drawn again. */
const shaping = (shape) => (bench, argument) => {
  shape(bench.draft, argument, bench);
  bench.draw();
};

const editing = (shape) =>
  shaping((draft, argument, { state }) => {
    draft.edit(state.stretch?.[0]);
    if (draft.editing) shape(draft, argument);
  });

async function writeNote(bench, forLead) {
  if (!bench.draft.mark || (forLead && bench.focus.seen)) return;
  const quote = `“${bench.focus.quote}”`;
  const note = await askForNote(forLead ? `Pass ${quote} to the lead` : `A note on ${quote}`, !forLead);
  if (note === null) return;
  const body = { view: forLead ? onward() : here(), about: about(bench), note, for_lead: forLead };
  await change("note", body, forLead ? `${quote} passed to the lead` : `a note on ${quote}`);
}

function turnTo({ state }, page) {
  if (page >= 1 && page <= state.pages) return show(elsewhere({ page }));
}

/** These need a mention on the bench that the person may decide. */
const onSubject = {
  accept(bench) {
    const { draft, menu, focus } = bench;
    if (draft.editing) {
      draft.editing = false;
      return bench.draw();
    }
    if (menu.ticked) return menu.ticked.size ? answer(bench, [...menu.ticked]) : say("Tick at least one line.");
    if (menu.loading) return;
    if (menu.marked) return answer(bench, [Menu.read(menu.marked)]);
    if (draft.plain && focus.noConcept) return answer(bench, []);
    say("There is no pick to accept. Choose a line, or search with /.");
  },
  /** Take a line, or while several codes are being given, tick it. */
  choose(bench, line) {
    if (!line || bench.menu.loading) return;
    return bench.menu.ticked ? onSubject.tick(bench, line) : answer(bench, [Menu.read(line)]);
  },
  tick(bench, line = bench.menu.marked) {
    if (!line) return;
    bench.draft.editing = false;
    bench.menu.tick(line);
    bench.draw();
  },
  several: shaping((draft, _, { menu }) => {
    draft.editing = false;
    menu.several();
  }),
  noConcept: (bench) => answer(bench, []),
  reject,
  hint(bench, which = 0) {
    const hint = bench.draft.plain && bench.state.hints[which];
    if (hint) return hint.codes ? answer(bench, hint.codes.map((code, n) => [code, hint.names[n]])) : reject(bench);
  },
  takeReview(bench, which) {
    const review = bench.draft.mark && bench.state.reviews?.[which];
    if (review) return decide(bench, review, `“${bench.focus.quote}” as in the ${["first", "second"][which]} review`);
  },
  deny: shaping((draft) => Object.assign(draft, { denied: !draft.denied, denialChosen: true })),
  edit: editing(() => {}),
  moveEnd: editing((draft, forward) => draft.moveEnd(forward)),
  moveStart: editing((draft, forward) => draft.moveStart(forward)),
  hop: editing((draft, forward) => draft.hop(forward)),
  addPiece: editing((draft) => draft.addPiece()),
  removePiece: editing((draft) => draft.removePiece()),
  nextPiece: editing((draft) => draft.nextPiece()),
  letters: editing((draft) => (draft.letters = !draft.letters)),
  find: () => byId("find").select(),
  split: editing((draft) => {
    draft.splitting = true;
    say("Mark this part’s words and choose its code. The next part follows.");
  }),
  rival: shaping((draft, which, { state }) => {
    if (!draft.mark || !state.rivals.length) return;
    const spans = [...state.rivals, draft.mark.segments];
    draft.set(spans[which ?? (spans.findIndex((each) => same(each, draft.segments)) + 1) % spans.length]);
  }),
  search: ({ menu }) => menu.input.focus(),
  step: ({ menu }, by) => menu.step(by),
  unfold: ({ menu }) => menu.unfold(),
  tickRepeats: shaping((draft, _, { repeats }) => draft.plain && repeats.toggleHere()),
  async preview(bench) {
    const { repeats, draft } = bench;
    if (!repeats.panel || !draft.plain) return say("There are no open repeats of these words.");
    try {
      const { html } = await lookUp("preview", { view: here(), record: bench.focus.record });
      const records = await askForRepeats(html, repeats.previewed && repeats.chosen);
      if (records) repeats.choose(records);
      bench.drawChoice();
    } catch (error) {
      complain(explain(error));
    }
  },
};

/** These need a text on the bench. */
const onText = {
  add: shaping((_, __, bench) => {
    bench.restart(null);
    bench.draft.edit(bench.focus?.segments.at(-1)?.[1] ?? bench.state.stretch?.[0]);
  }),
  cancel: shaping((_, __, bench) => {
    bench.restart();
    bench.menu.endSearch();
    bench.repeats.forgetPreview();
    say("");
  }),
  /** Words selected with the mouse reshape the mention that they touch, or else begin a new one. */
  select: shaping((draft, { span, extra }, bench) => {
    const touches = draft.segments.some(([start, end]) => start < span[1] && span[0] < end);
    const unplaced = draft.mark && !draft.pieces.length;
    if (!bench.hasSubject || !(draft.editing || extra || touches || unplaced)) bench.restart(null);
    bench.draft.select(span, extra);
  }),
  note: (bench) => writeNote(bench, false),
  refer: (bench) => writeNote(bench, true),
  context: () => document.querySelector("[data-command=context]") && show(here({ context: (here().context ?? 0) + 1 })),
  open: () => byId("open").click(),
  goTo({ state }, index) {
    const mark = session.reading && state.marks[index];
    if (mark) return show(elsewhere(mark.segments.length ? { place: mark.segments } : { record: mark.record }));
  },
  nextMark: (bench) => onText.goTo(bench, bench.current + 1),
  previousMark: (bench) => onText.goTo(bench, bench.current - 1),
  nextPage: (bench) => turnTo(bench, bench.state.page + 1),
  previousPage: (bench) => turnTo(bench, bench.state.page - 1),
  reopen: ({ state }) => exchange("undo", { view: here(), token: newToken(), of: state.completion }, { label: "reopening" }),
  async complete({ state }) {
    if (!session.reading) return;
    byId("complete-words").textContent = byId("to-complete").textContent;
    if (!(await ask("complete"))) return;
    const { document, stretch, fingerprint } = state;
    await change("complete", { view: here(), document, stretch, fingerprint }, "the text is complete");
  },
};

const always = {
  help: () => ask("help"),
  guidelines: () => ask("guidelines"),
  async skip(bench) {
    if (bench.empty) return always.unskip();
    if (session.reading) return onText.nextMark(bench);
    const { record } = bench.state;
    if (!(await exchange("skip", { view: onward(), record }))) return;
    session.trail.push({ skipped: record });
    say(`Skipped “${bench.focus.quote}”`);
  },
  unskip: () => exchange("unskip", { view: onward() }),
  async undo() {
    const { token, skipped } = session.trail.pop() ?? {};
    if (!skipped) return exchange("undo", { view: here(), token: newToken(), of: token }, { label: "your undo" });
    if (await exchange("unskip", { view: here({ record: skipped }), record: skipped })) say("Skip undone");
  },
};

const commands = { ...onSubject, ...onText, ...always };

export function perform(name, argument) {
  const { bench, busy } = session;
  if (!bench || busy) return;
  if (name in onSubject ? bench.hasSubject : name in always || !bench.empty) commands[name](bench, argument);
}
