// The id under which this tab leases records. It outlasts a reload, so the tab keeps its record.

import { newToken } from "./server.js";

const OWN = "holdback:tab";
const IN_USE = "holdback:tab-in-use:";

// A duplicated tab starts with a copy of sessionStorage, so each open desk tells the others which id it uses.
function claim() {
  const remembered = sessionStorage.getItem(OWN);
  const id = remembered && !localStorage.getItem(IN_USE + remembered) ? remembered : newToken();
  sessionStorage.setItem(OWN, id);
  localStorage.setItem(IN_USE + id, "yes");
  return id;
}

export let tab = claim();

addEventListener("pagehide", () => localStorage.removeItem(IN_USE + tab));
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) tab = claim();
});
