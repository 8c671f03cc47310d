// Finding the parts of the desk's page.

/** @param {string} command */
export const buttonFor = (command) => document.querySelector(`[data-command=${command}]`);

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind] What it must be, if more than an HTMLElement.
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page has no #${id} of the kind expected.`);
  return /** @type {T} */ (found);
}
