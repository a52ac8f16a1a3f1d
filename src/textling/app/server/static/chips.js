// The chips above the composer: actions, and replies or the reason for none.

import { byId, element } from "./dom.js";
import { copying, inOwnOrder, opening, when } from "./values.js";

const ICONS = { calendar: "📅", call: "📞", text: "💬", email: "✉️", open: "🔗", map: "📍", track: "🔎", copy: "📋" };

export function showActions(actions = []) {
  byId("actions").replaceChildren(...actions.map(actionChip));
}

/** `choose` is called with a tapped reply and the click. */
export function showReplies({ replies = [], reason } = {}, choose) {
  const chips = replies.map((reply) => {
    const text = reply.emoji ? `${reply.text} ${reply.emoji}` : reply.text;
    return element("button", { onclick: (event) => choose(text, event) }, text);
  });
  byId("replies").replaceChildren(...(reason ? [element("p", {}, `No replies: ${reason}.`)] : chips));
}

function actionChip(action) {
  const icon = element("span", { className: "emoji", ariaHidden: true }, ICONS[action.type]);
  const title = element("span", { ...inOwnOrder(action.title), dir: "ltr" }, action.title);
  if (action.ics) {
    // The file holds the event's title and place, which the calendar's address leaves out.
    const href = `data:text/calendar;charset=utf-8,${encodeURIComponent(action.ics.toWellFormed())}`;
    const time = element("span", { className: "muted", dir: "auto" }, when(action));
    return element("a", { href, download: "event.ics", title: "Save as a calendar file" }, icon, title, time);
  }
  return action.uri ? element("a", opening(action), icon, title) : element("button", copying(action.value), icon, title);
}
