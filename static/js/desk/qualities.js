// The buttons that show the draft's entity type and attributes, and change them.

import { byId } from "./elements.js";

/** @import { EntityType } from "./protocol.js" */

/**
 * @param {string} command
 * @param {string} words
 * @param {string} key
 */
function button(command, words, key) {
  const made = Object.assign(document.createElement("button"), { className: "button button-quiet button-small" });
  made.dataset.command = command;
  const label = Object.assign(document.createElement("span"), { textContent: words });
  made.append(label, " ", Object.assign(document.createElement("kbd"), { textContent: key }));
  return made;
}

/**
 * @param {{ type: EntityType, types: EntityType[], attributes: Record<string, string>, retyped: boolean }} draft
 * @param {{ decidable: boolean, wholeText: boolean }} bench
 */
export function drawQualities({ type, types, attributes, retyped }, { decidable, wholeText }) {
  const buttons = type.attributes.map(({ name, choices, key }, which) => {
    const made = button("nextChoice", `${name}: ${attributes[name]}`, key);
    made.dataset.which = String(which);
    made.classList.toggle("unusual", attributes[name] !== choices[0]);
    return made;
  });
  if (types.length > 1 && !wholeText) {
    const made = button("nextType", type.name, "y");
    made.classList.add(`colour-${type.colour}`);
    made.classList.toggle("unusual", retyped);
    made.firstElementChild?.classList.add("type-name");
    buttons.unshift(made);
  }
  for (const each of buttons) each.disabled = !decidable;
  const strip = byId("qualities");
  const focused = [...strip.children].findIndex((each) => each === document.activeElement);
  strip.replaceChildren(...buttons);
  strip.hidden = !buttons.length;
  buttons[focused]?.focus();
}
