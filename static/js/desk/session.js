// One tab's way through the work: which bench is up, and one exchange with the server at a time.

import { lookAhead, showAhead } from "./ahead.js";
import { Bench, complain, element, say } from "./bench.js";
import { isWritingNote } from "./dialogs.js";
import { byId } from "./elements.js";
import { Refusal, insist, newToken, post, save, unsaved } from "./server.js";
import { tab } from "./tab.js";

/** @import { Reply, Request, View } from "./protocol.js" */

const POLL = 3000;
const RENEW = 30000;
const IDLE = 10 * 60000;
const COUNT_PAUSE = 300;
const DOUBLE_TAKE = 500;
const GONE = 404;
const CONFLICT = 409;

const query = new URLSearchParams(location.search);
/** @param {string} name */
const number = (name) => (/^\d{1,15}$/.test(query.get(name) ?? "") && Number(query.get(name))) || undefined;
const place = query.get("place")?.match(/\d{1,9}-\d{1,9}/g)?.map((span) => span.split("-").map(Number));
const asked = { record: number("record"), page: number("page"), place };
query.delete("record");

/** @type {View} */
const home = { tab, queue: String(query) };
if (element.dataset.document) Object.assign(home, { document: Number(element.dataset.document), queue: "" });

/** @type {number | undefined} */
let timer;
let lastUsed = Date.now();
/** Whether the draft is in a decision on its way, which is sent even if this page is closed first. */
let deciding = false;

export const session = {
  reading: "document" in home,
  bench: /** @type {Bench | null} */ (null),
  busy: true,
  /** What `u` takes back in this tab, newest last. */
  trail: /** @type {{ token?: string, skipped?: number }[]} */ ([]),
};

function present() {
  if (!session.bench) throw new Error("Nothing is on the bench.");
  return session.bench;
}

/**
 * A view of what is on the bench now, with changes.
 * @param {Partial<View>} changes
 * @returns {View}
 */
export function here(changes = {}) {
  const { state, focus, view } = present();
  if (!session.reading) return { ...home, record: state.record, context: view.context, ...changes };
  const cursor = focus?.segments.length ? { place: focus.segments } : { record: focus?.record };
  return { ...home, page: state.page, ...cursor, ...changes };
}

/** A view of what comes after the present mention. */
export function onward() {
  const { state, focus } = present();
  return session.reading ? { ...home, page: state.page, after: focus?.segments[0]?.[0] ?? -1 } : home;
}

/** @param {Partial<View>} cursor */
export const elsewhere = (cursor) => ({ ...home, page: present().state.page, ...cursor });

/** @param {boolean} busy */
function setBusy(busy) {
  session.busy = busy;
  element.setAttribute("aria-busy", String(busy));
}

/**
 * With `stay`, the person goes on with their draft.
 * @param {Reply} reply
 * @param {View} view
 */
function put(reply, view, { stay = false } = {}) {
  const earlier = session.bench;
  session.bench = new Bench(reply, view, earlier);
  if (stay && earlier && !session.bench.resume(earlier) && earlier.hasUnsavedWork) {
    complain(`Your change to “${earlier.draft.quote}” was not saved: that mention is no longer here.`);
  }
  const address = session.reading ? (reply.state.page > 1 ? `page=${reply.state.page}` : "") : home.queue;
  history.replaceState(null, "", location.pathname + (address && `?${address}`));
  if (!session.reading && !session.bench.empty) lookAhead(session.bench, home);
  clearTimeout(timer);
  timer = setTimeout(pulse, COUNT_PAUSE);
}

/** The document has been deleted, so its text must go from the screen too. */
function showGone() {
  clearTimeout(timer);
  session.bench = null;
  element.replaceChildren(byId("gone", HTMLTemplateElement).content.cloneNode(true));
  for (const id of ["commands", "draft-warning"]) byId(id).hidden = true;
}

/**
 * If a refusal means that the bench is out of date, show how things really stand.
 * @param {Refusal} refusal
 */
async function catchUp({ status }) {
  if (status !== CONFLICT && status !== GONE) return;
  const view = session.bench ? here() : home;
  try {
    put(await insist("show", { view }), view, { stay: true });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status === GONE) showGone();
  }
}

/**
 * A note is quoted, since its mention may be gone, and with it the way back to what was typed.
 * @param {string} label
 * @param {Request} request
 * @param {Error} error
 */
function notSaved(label, { note }, error) {
  return `Not saved: ${label}. ${error.message}${note ? ` You wrote: “${note}”` : ""}`;
}

/**
 * Send a request whose reply is the next bench, and resolve with whether it was taken.
 * `label` says what is being saved. With `keep`, it is sent even if this page is closed first.
 * With `stay`, the reply shows the same mention, and the draft is kept. A refusal keeps it too.
 * @param {string} name
 * @param {Request} body
 */
export async function exchange(name, body, { label = "", keep = false, stay = false } = {}) {
  setBusy(true);
  complain("");
  deciding = name === "decide";
  const sent = (keep ? save : insist)(name, body, label);
  // A decision on repeats may settle the very record that would have come next.
  const movesOn = ["decide", "skip"].includes(name) && body.view === home && !body.repeats?.length;
  const picture = movesOn ? showAhead(session.bench, home) : null;
  try {
    const reply = await sent;
    const misled = picture?.keep() && element.dataset.record !== String(reply.state.record);
    complain(reply.warning ?? "");
    put(reply, body.view, { stay });
    // Someone else took the record that was pictured. A key meant for it must not decide this one.
    if (misled) await new Promise((resolve) => setTimeout(resolve, DOUBLE_TAKE));
    if (label) say(reply.message ?? `✓ Saved: ${label}`);
    return true;
  } catch (error) {
    picture?.putBack();
    deciding = false;
    if (!(error instanceof Refusal)) throw error;
    await catchUp(error);
    say("");
    complain(keep ? notSaved(label, body, error) : error.message);
    return false;
  } finally {
    deciding = false;
    setBusy(false);
  }
}

/**
 * Fetch what the next key depends on, or null if that is refused. Keys are ignored meanwhile, or one
 * meant for it would decide the record.
 * @param {string} name
 * @param {Request} body
 */
export async function lookUp(name, body) {
  setBusy(true);
  complain("");
  try {
    return await insist(name, body);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await catchUp(error);
    complain(error.message);
    return null;
  } finally {
    setBusy(false);
  }
}

/** @param {View} view */
export const show = (view) => exchange("show", { view });

/**
 * Show the present mention again, with changes to the view, and keep the draft.
 * @param {Partial<View>} changes
 */
export const refresh = (changes = {}) => exchange("show", { view: here(changes) }, { stay: true });

/**
 * Resolves with whether it was saved.
 * @param {string} name
 * @param {Request} body
 * @param {string} label
 */
export async function change(name, body, label, { stay = false } = {}) {
  const token = newToken();
  const saved = await exchange(name, { ...body, token }, { label, keep: true, stay });
  if (saved) session.trail.push({ token });
  return saved;
}

/** Keep the counts fresh and the lease alive; with nothing on the bench, look for the next record. */
async function pulse() {
  const bench = present();
  timer = setTimeout(pulse, bench.empty ? POLL : RENEW);
  if (session.busy || document.hidden || (!bench.empty && Date.now() - lastUsed > IDLE)) return;
  try {
    const { held, done } = await post("pulse", { view: home, record: bench.state.record });
    const counts = `${held.toLocaleString("en")} held · ${done.toLocaleString("en")} done today`;
    byId("counts").textContent = counts;
    if (!bench.empty) return;
    const reply = await post("show", { view: home });
    if (session.bench === bench && !session.busy && reply.html !== bench.html) put(reply, home);
  } catch {
    // Nothing is at stake here, and the next exchange reports whatever is wrong.
  }
}

export async function start() {
  /** @type {string[]} */
  const lost = [];
  for (const { name, body, label } of unsaved()) {
    await save(name, body, label).then(
      () => say(`✓ Saved: ${label}`),
      (error) => lost.push(notSaved(label, body, error)),
    );
  }
  await show({ ...home, ...asked });
  if (lost.length) complain(lost.join(" "));
}

for (const name of ["keydown", "pointerdown"]) addEventListener(name, () => (lastUsed = Date.now()));
// The back button can bring a page back as it was, long after its record was decided.
addEventListener("pageshow", ({ persisted }) => {
  home.tab = tab;
  if (persisted && !session.busy && session.bench) refresh();
});
addEventListener("beforeunload", (event) => {
  if ((session.bench?.hasUnsavedWork && !deciding) || isWritingNote()) event.preventDefault();
});
