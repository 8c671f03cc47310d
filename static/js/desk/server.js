// Talking to the server. A change is kept in the browser until the server has confirmed it, and is
// sent again with the same token, so it is neither lost nor made twice.

const { root, user, csrf } = document.getElementById("bench").dataset;
const [banner, words, signIn, retry, giveUp] = ["unsaved", "unsaved-words", "sign-in", "retry", "give-up"].map(
  (id) => document.getElementById(id),
);
const OUTBOX = `holdback:unsaved:${root}:${user}:`;
const TIMEOUT = 20000;
const SLOW = 1500;
const LONGEST_PAUSE = 5000;

/** The server said no, and wrote nothing. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

class SignedOut extends Error {}

// crypto.randomUUID exists only under HTTPS and on localhost.
export const newToken = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

// Read anew each time: signing in again, in any tab, changes it.
export const csrfToken = () => document.cookie.match(`(?:^|; )${csrf}=([^;]*)`)?.[1] ?? "";

async function call(address, options) {
  const signal = AbortSignal.timeout(TIMEOUT);
  const response = await fetch(`${root}bench/${address}`, { ...options, redirect: "manual", signal });
  const json = response.headers.get("Content-Type")?.includes("json");
  if (response.type === "opaqueredirect" || response.status === 401 || (response.status === 403 && !json)) {
    throw new SignedOut();
  }
  if (!json || response.status >= 500) throw new Error("The server could not answer.");
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error, response.status);
  return reply;
}

export const get = (name, query) => call(`${name}?${new URLSearchParams(query)}`);

export const post = (name, body) =>
  call(name, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: JSON.stringify({ ...body, user: Number(user) }),
  });

export function explain(error) {
  if (error instanceof Refusal) return error.message;
  return error instanceof SignedOut ? "You have been signed out." : "Holdback cannot be reached.";
}

function warn(message, { signedOut = false, waiting = false, optional = false } = {}) {
  words.textContent = message;
  signIn.hidden = !signedOut;
  retry.hidden = !waiting;
  giveUp.hidden = !(waiting && optional);
  banner.hidden = false;
}

function pause(milliseconds) {
  const over = new AbortController();
  return new Promise((resolve, reject) => {
    const { signal } = over;
    setTimeout(resolve, milliseconds);
    retry.addEventListener("click", resolve, { signal });
    addEventListener("online", resolve, { signal });
    giveUp.addEventListener("click", () => reject(new Refusal("You stopped trying. If it did arrive, it is in your history.")), { signal });
  }).finally(() => over.abort());
}

/** Post until the server answers. `label` says what is at stake, if anything is. */
export async function insist(name, body, label = "") {
  const stake = label ? `Not saved yet: ${label}. ` : "";
  const slow = setTimeout(() => banner.hidden && warn(`${stake}Waiting for the server.`), SLOW);
  try {
    for (let wait = 250; ; wait = Math.min(wait * 2, LONGEST_PAUSE)) {
      try {
        return await post(name, body);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        const signedOut = error instanceof SignedOut;
        const next = signedOut ? (label ? "It will be saved once you have signed in." : "") : "Trying again.";
        warn(`${stake}${explain(error)} ${next}`, { signedOut, waiting: true, optional: Boolean(label) });
      }
      await pause(wait);
    }
  } finally {
    clearTimeout(slow);
    banner.hidden = true;
  }
}

/** Like `insist`, but it outlives the page. */
export async function save(name, body, label) {
  localStorage.setItem(OUTBOX + body.token, JSON.stringify({ name, body, label, at: Date.now() }));
  try {
    return await insist(name, body, label);
  } finally {
    localStorage.removeItem(OUTBOX + body.token);
  }
}

/** What earlier pages could not get confirmed, oldest first. */
export const unsaved = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(OUTBOX))
    .map((key) => JSON.parse(localStorage.getItem(key)))
    .sort((a, b) => a.at - b.at);
