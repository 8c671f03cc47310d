// The record that will probably come next is fetched while this one is read, and shown the moment
// that a key decides. It is only a picture: it has no lease, and takes no key until the server's
// own reply replaces it.

import { Bench, element } from "./bench.js";
import { post } from "./server.js";

const PATIENCE = 1000;

let ahead = {};

export function lookAhead(bench, view) {
  const mine = (ahead = { after: bench });
  post("peek", { view, record: bench.state.record }).then(
    (reply) => (mine.reply = reply),
    () => {}, // The next record then comes with the decision's reply.
  );
}

/**
 * Show what follows `bench`, if it is known. If the save is slow, or `putBack` is called, the
 * bench returns as the person left it. `keep` prevents that, and says whether the picture was still up.
 */
export function showAhead(bench, view) {
  if (ahead.after !== bench || !ahead.reply?.state) return null;
  let left = [...element.childNodes];
  const scrolled = document.getElementById("text").scrollTop;
  new Bench(ahead.reply, view, bench);
  const keep = () => {
    const showing = Boolean(left);
    left = null;
    return showing;
  };
  const putBack = () => {
    if (!left) return;
    element.replaceChildren(...left);
    element.dataset.record = bench.state.record;
    bench.draw(scrolled);
    keep();
  };
  setTimeout(putBack, PATIENCE);
  return { keep, putBack };
}
