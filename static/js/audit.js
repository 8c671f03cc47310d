// The blind audit's keys and menu. An answer is a plain form post.

const [form, listing, search, concept, several, accept, said] = [
  "answer", "listing", "search", "concept", "several", "accept", "said",
].map((id) => document.getElementById(id));
const shuffled = listing.innerHTML;
const ticked = new Map();
const requests = new Map();

const lines = () => [...listing.querySelectorAll("li")];
const marked = () => listing.querySelector("[aria-selected=true]");
const ticking = () => several.ariaPressed === "true";

/** The HTML that the source's endpoint gives. Null if that failed, or a newer request overtook it. */
async function ask(source, query) {
  requests.get(source)?.abort();
  const request = new AbortController();
  requests.set(source, request);
  try {
    const reply = await fetch(`${source.dataset.url}?${new URLSearchParams(query)}`, { signal: request.signal });
    return (await reply.json()).html;
  } catch {
    if (!request.signal.aborted) said.textContent = "The vocabulary cannot be reached. Try again, or reload the page.";
    return null;
  }
}

async function mark(line) {
  if (!line) return;
  for (const each of lines()) each.ariaSelected = each === line;
  for (const owner of [search, line.parentElement]) owner.setAttribute("aria-activedescendant", line.id);
  line.scrollIntoView({ block: "nearest" });
  const details = await ask(concept, { code: line.dataset.code });
  if (details !== null) concept.innerHTML = details;
}

function showTicks() {
  for (const line of lines()) line.classList.toggle("ticked", ticked.has(line.dataset.code));
  document.getElementById("ticked").textContent = [...ticked.values()].join(" + ");
  accept.firstChild.data = ticked.size ? `Accept ${ticked.size} ticked ` : "Accept the marked line ";
}

function tick(line) {
  if (!line) return;
  several.ariaPressed = true;
  if (!ticked.delete(line.dataset.code)) ticked.set(line.dataset.code, line.querySelector("b").textContent);
  showTicks();
}

function choose(line) {
  if (!line) return;
  mark(line);
  if (ticking()) tick(line);
  else accept.click();
}

async function list() {
  const query = search.value.trim();
  if (!query) requests.get(search)?.abort();
  listing.ariaBusy = true;
  const html = query ? await ask(search, { q: query }) : shuffled;
  if (query !== search.value.trim()) return;
  listing.ariaBusy = false;
  if (html === null) return;
  listing.innerHTML = html;
  search.removeAttribute("aria-activedescendant");
  showTicks();
  if (query) mark(lines()[0]);
}

function step(by) {
  const all = lines();
  const at = all.indexOf(marked());
  mark(all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length));
}

/** Does what the key says, and returns false if the key is the browser's. */
function press({ key, target, repeat }) {
  const typing = target.matches("input:not([type=checkbox])");
  const control = target.matches("a, button, summary") || (key === " " && target.matches("input"));
  if (key === "ArrowDown" || key === "ArrowUp") {
    if (target.closest("#text, #concept, #guidelines, select")) return false;
    return step(key === "ArrowDown" ? 1 : -1);
  }
  if (typing) {
    if (key !== "Enter" && key !== "Escape") return false;
    if (target === search && key === "Enter" && (listing.ariaBusy === "true" || repeat)) return true;
    target.blur();
    if (target !== search) return true;
    if (key === "Enter") return choose(marked());
    search.value = "";
    return list();
  }
  if (control && (key === "Enter" || key === " ")) return false;
  // A key that is held down must not answer the next record too.
  if (repeat) return key !== "Tab";
  if (key === "Enter") return accept.click();
  if (key === " ") return tick(marked());
  if (/^[1-9]$/.test(key)) return choose(lines()[key - 1]);
  const named = document.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (!named) return false;
  if (named.matches("select")) return (named.selectedIndex = (named.selectedIndex + 1) % named.length);
  return named.matches("input:not([type=checkbox])") ? named.focus() : named.click();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (press(event) !== false) event.preventDefault();
});
search.addEventListener("input", list);
listing.addEventListener("click", ({ target }) => (ticking() ? tick : mark)(target.closest("li")));
listing.addEventListener("dblclick", ({ target }) => ticking() || choose(target.closest("li")));
several.addEventListener("click", () => {
  several.ariaPressed = !ticking();
  ticked.clear();
  showTicks();
});
form.addEventListener("submit", (event) => {
  const codes = ticked.size ? [...ticked.keys()] : [marked()?.dataset.code].filter(Boolean);
  if (event.submitter === accept && !codes.length) {
    said.textContent = "Mark a line first, with the arrow keys or its number.";
    return event.preventDefault();
  }
  document.getElementById("codes").value = codes.join("\n");
});
document.querySelector("#text mark").scrollIntoView({ block: "center" });
