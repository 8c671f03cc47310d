// Says so when an htmx request fails, until one succeeds. A page that shows an error response
// itself sets `detail.isError = false` in `htmx:beforeSwap`.

const notice = document.getElementById("request-failed");

const CAUSES = {
  0: "Holdback cannot be reached. Check your connection, then try again.",
  403: "That was refused. Reload the page: you may have been signed out, or your role may have changed.",
  404: "That is no longer there. Reload the page.",
  413: "That is larger than this server accepts.",
};

function show({ detail }) {
  notice.textContent = CAUSES[detail.xhr.status] ?? "Something went wrong on the server. Try again.";
  notice.hidden = false;
}

for (const name of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, show);
}
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) notice.hidden = true;
});
// Once a session has ended, a request is redirected to the sign-in page, which is no fragment to swap in.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { signIn } = notice.dataset;
  if (new URL(event.detail.xhr.responseURL).pathname !== signIn) return;
  event.preventDefault();
  location.assign(`${signIn}?next=${encodeURIComponent(location.pathname + location.search)}`);
});
notice.addEventListener("click", () => (notice.hidden = true));
