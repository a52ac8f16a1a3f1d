// The 24 emoji under the composer.

import { byId, element, setTabStop } from "./dom.js";

const COLUMNS = 8;
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -COLUMNS, ArrowDown: COLUMNS };
const panel = byId("panel");

// The buttons stay while their emoji change, so that the keyboard's place in the panel stays too.
const keys = Array.from({ length: 3 * COLUMNS }, () => element("button", { className: "emoji", hidden: true }));
panel.append(...keys);
setTabStop(keys, keys[0]);

// A tap must leave the caret, and a phone's keyboard, where they are.
panel.onmousedown = (event) => event.preventDefault();

panel.onkeydown = (event) => {
  const next = keys[keys.indexOf(event.target) + STEPS[event.key]];
  if (!next || next.hidden) return;
  event.preventDefault();
  setTabStop(keys, next);
  next.focus();
};

/** Calls `choose` with each emoji that is tapped, and its position from 1. */
export function onTap(choose) {
  keys.forEach((key, place) => (key.onclick = () => choose(key.textContent, place + 1)));
}

export function tapFirst() {
  if (!keys[0].hidden) keys[0].click();
}

export function showPanel(suggestions, favorites) {
  keys.forEach((key, place) => {
    const emoji = suggestions[place]?.emoji;
    Object.assign(key, { textContent: emoji ?? "", hidden: !emoji });
  });
  if (keys.some((key) => key.hidden && key.tabIndex === 0)) setTabStop(keys, keys[0]);
  byId("no-emoji").hidden = suggestions.length > 0;
  markFavorites(favorites);
}

export function markFavorites(favorites) {
  for (const key of keys) key.classList.toggle("favorite", favorites.has(key.textContent));
}
