// Every page sends one form at a time, once. A form needs nothing for that, and may ask for more:
//   data-confirm, on a form or button: a question that must be answered first
//   data-busy, on a button: its label while the form is on its way
//   data-while-sending, on a hidden element in the form: shown meanwhile

/**
 * Set while a form is on its way; it puts that form back as it was. The whole page waits, because a
 * second form would cancel the first one's response, and polling may replace a form with a fresh copy.
 * @type {(() => void) | null}
 */
let restore = null;

/** @param {SubmitEvent} event */
function hold({ target, submitter }) {
  const form = /** @type {HTMLFormElement} */ (target);
  const label = [...(submitter?.childNodes ?? [])];
  /** @param {boolean} sending */
  const draw = (sending) => {
    // A `disabled` button's name and value would be left out of the request.
    if (submitter) submitter.ariaDisabled = sending ? "true" : null;
    if (submitter?.dataset.busy) submitter.replaceChildren(...(sending ? [submitter.dataset.busy] : label));
    for (const note of form.querySelectorAll("[data-while-sending]")) note.toggleAttribute("hidden", !sending);
  };
  draw(true);
  restore = () => draw(false);
}

function release() {
  restore?.();
  restore = null;
}

/** @param {SubmitEvent} event */
function methodOf({ target, submitter }) {
  const form = /** @type {HTMLFormElement} */ (target);
  return (submitter?.getAttribute("formmethod") ?? form.getAttribute("method") ?? "get").toLowerCase();
}

/** @param {SubmitEvent} event */
function confirmed({ target, submitter }) {
  const question = submitter?.dataset.confirm ?? /** @type {HTMLFormElement} */ (target).dataset.confirm;
  return !question || confirm(question);
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// This listener runs before those of htmx and of the page's own scripts, and the next runs after them.
addEventListener(
  "submit",
  (event) => {
    if (methodOf(event) !== "dialog" && (restore || !confirmed(event))) swallow(event);
  },
  { capture: true },
);
addEventListener("submit", (event) => {
  if (!event.defaultPrevented && methodOf(event) === "post") hold(event);
});
addEventListener("htmx:beforeSend", (event) => {
  const { requestConfig, xhr } = /** @type {CustomEvent} */ (event).detail;
  if (requestConfig.verb === "get" || !(requestConfig.triggeringEvent instanceof SubmitEvent)) return;
  hold(requestConfig.triggeringEvent);
  xhr.addEventListener("loadend", release);
});

// The back button restores a page as it was left, and the stop button leaves it standing.
addEventListener("pageshow", ({ persisted }) => persisted && release());
/** @type {{ navigation?: EventTarget }} */ (window).navigation?.addEventListener("navigateerror", release);

// A quick response arrives between the halves of a double click. The second half then meets whatever
// the new page has in that place, such as the next row's button.
let sawFirstClick = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail === 1) sawFirstClick = true;
    else if (event.detail > 1 && !sawFirstClick) swallow(event);
  },
  { capture: true },
);
// So does an Enter that is held down.
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
});

// If this page is the response to a form, reloading it now fetches the page and does not send the form again.
history.replaceState(history.state, "");
