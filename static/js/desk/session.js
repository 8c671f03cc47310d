// One tab's way through the work: which bench is up, and one exchange with the server at a time.

import { lookAhead, showAhead } from "./ahead.js";
import { Bench, complain, element, say } from "./bench.js";
import { Refusal, insist, newToken, post, save, unsaved } from "./server.js";

const POLL = 3000;
const RENEW = 30000;
const IDLE = 10 * 60000;
const COUNT_PAUSE = 300;
const DOUBLE_TAKE = 500;
const CONFLICT = 409;

const query = new URLSearchParams(location.search);
const number = (name) => (/^\d{1,15}$/.test(query.get(name)) && Number(query.get(name))) || undefined;
const place = query.get("place")?.match(/\d{1,9}-\d{1,9}/g)?.map((span) => span.split("-").map(Number));
const asked = { record: number("record"), page: number("page"), place };
query.delete("record");

if (!sessionStorage.getItem("holdback:tab")) sessionStorage.setItem("holdback:tab", newToken());
const home = { tab: sessionStorage.getItem("holdback:tab"), queue: String(query) };
if (element.dataset.document) Object.assign(home, { document: Number(element.dataset.document), queue: "" });

let timer;
let lastUsed = Date.now();

export const session = {
  reading: "document" in home,
  bench: null,
  busy: true,
  /** What `u` takes back in this tab, newest last: `{ token }` or `{ skipped }`. */
  trail: [],
};

/** A view of what is on the bench now, with changes. */
export function here(changes = {}) {
  const { state, focus, view } = session.bench;
  if (!session.reading) return { ...home, record: state.record, context: view.context, ...changes };
  const cursor = focus?.segments.length ? { place: focus.segments } : { record: focus?.record };
  return { ...home, page: state.page, ...cursor, ...changes };
}

/** A view of what comes after the present mention. */
export function onward() {
  const { state, focus } = session.bench;
  return session.reading ? { ...home, page: state.page, after: focus?.segments[0]?.[0] ?? -1 } : home;
}

export const elsewhere = (cursor) => ({ ...home, page: session.bench.state.page, ...cursor });

function setBusy(busy) {
  session.busy = busy;
  element.setAttribute("aria-busy", busy);
}

function put(reply, view) {
  session.bench = new Bench(reply, view, session.bench);
  const address = session.reading ? (reply.state.page > 1 ? `page=${reply.state.page}` : "") : home.queue;
  history.replaceState(null, "", location.pathname + (address && `?${address}`));
  if (!session.reading && !session.bench.empty) lookAhead(session.bench, home);
  clearTimeout(timer);
  timer = setTimeout(pulse, COUNT_PAUSE);
}

/**
 * Send a request whose reply is the next bench, and resolve with whether it was taken.
 * `label` says what is being saved. With `keep`, it is sent even if this page is closed first.
 */
export async function exchange(name, body, { label = "", keep = false } = {}) {
  setBusy(true);
  complain("");
  const sent = (keep ? save : insist)(name, body, label);
  // A decision on repeats may settle the very record that would have come next.
  const movesOn = ["decide", "skip"].includes(name) && body.view === home && !body.repeats?.length;
  const picture = movesOn ? showAhead(session.bench, home) : null;
  try {
    const reply = await sent;
    const misled = picture?.keep() && element.dataset.record !== String(reply.state.record);
    put(reply, body.view);
    // Someone else took the record that was pictured. A key meant for it must not decide this one.
    if (misled) await new Promise((resolve) => setTimeout(resolve, DOUBLE_TAKE));
    if (label) say(reply.message ?? `✓ Saved: ${label}`);
    complain(reply.warning ?? "");
    return true;
  } catch (error) {
    picture?.putBack();
    if (!(error instanceof Refusal)) throw error;
    // After a conflict the bench shows how things really stand. Any other refusal leaves the draft as it is.
    if (error.status === CONFLICT && session.bench) {
      const view = here();
      await insist("show", { view }).then((reply) => put(reply, view), () => {});
    }
    say("");
    complain(keep ? `Not saved: ${label}. ${error.message}` : error.message);
    return false;
  } finally {
    setBusy(false);
  }
}

/** Fetch what the next key depends on. Keys are ignored meanwhile, or one meant for it would decide the record. */
export async function lookUp(name, body) {
  setBusy(true);
  complain("");
  try {
    return await insist(name, body);
  } finally {
    setBusy(false);
  }
}

export const show = (view) => exchange("show", { view });

export async function change(name, body, label) {
  const token = newToken();
  if (await exchange(name, { ...body, token }, { label, keep: true })) session.trail.push({ token });
}

/** Keep the counts fresh and the lease alive; with nothing on the bench, look for the next record. */
async function pulse() {
  const { bench } = session;
  timer = setTimeout(pulse, bench.empty ? POLL : RENEW);
  if (session.busy || document.hidden || (!bench.empty && Date.now() - lastUsed > IDLE)) return;
  try {
    const { held, done } = await post("pulse", { view: home, record: bench.state.record });
    const counts = `${held.toLocaleString("en")} held · ${done.toLocaleString("en")} done today`;
    document.getElementById("counts").textContent = counts;
    if (!bench.empty) return;
    const reply = await post("show", { view: home });
    if (session.bench === bench && !session.busy && reply.html !== bench.html) put(reply, home);
  } catch {
    // Nothing is at stake here, and the next exchange reports whatever is wrong.
  }
}

export async function start() {
  const lost = [];
  for (const { name, body, label } of unsaved()) {
    await save(name, body, label).then(
      () => say(`✓ Saved: ${label}`),
      (error) => lost.push(`Not saved: ${label}. ${error.message}`),
    );
  }
  await show({ ...home, ...asked });
  if (lost.length) complain(lost.join(" "));
}

for (const name of ["keydown", "pointerdown"]) addEventListener(name, () => (lastUsed = Date.now()));
// The back button can bring a page back as it was, long after its record was decided.
addEventListener("pageshow", ({ persisted }) => persisted && !session.busy && session.bench && show(here()));
