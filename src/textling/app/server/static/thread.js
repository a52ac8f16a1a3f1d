// The messages: their links, and the selection that a tap on a word grows to its entity.

import { call } from "./api.js";
import { ME } from "./chat.js";
import { byId, element, latestOnly, setTabStop } from "./dom.js";
import { copying, inOwnOrder, localTime, opening, valueOf } from "./values.js";

// As many as the library reads. It keeps replies off after a crisis only while that is among the turns sent.
const RECENT_TURNS = 32;
// Each type's name, and what opening it does.
const ENTITIES = {
  address: ["Address", "Map"],
  phone: ["Phone", "Call"],
  url: ["Link", "Open"],
  email: ["E-mail", "Write"],
  datetime: ["Date and time", "Add event"],
  iban: ["IBAN"],
  flight: ["Flight", "Track"],
  tracking: ["Parcel", "Track"],
  otp: ["One-time code"],
  money: ["Money"],
  card: ["Card"],
  isbn: ["ISBN"],
};
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const thread = byId("thread");
const select = latestOnly();
const messages = [];

/** What emoji, replies and actions are suggested for, oldest first. */
export const recentTurns = () => messages.slice(-RECENT_TURNS).map(({ speaker, text }) => ({ speaker, text }));

/** Shows a message as plain text, until `linkMessages` is called. */
export function addMessage(speaker, text) {
  const bubble = element("p", { className: "bubble", dir: "auto" }, text);
  const message = { speaker, text, bubble, now: localTime() };
  bubble.setAttribute("aria-describedby", "message-keys");
  bubble.onclick = (event) => onClick(event, bubble, message.request);
  bubble.onkeydown = (event) => onKey(event, bubble, message.request);
  const mine = speaker === ME;
  const name = !mine && speaker !== messages.at(-1)?.speaker && element("small", { ariaHidden: true }, speaker);
  const properties = { className: `message ${mine ? "mine" : "theirs"}`, role: "group", ariaLabel: mine ? "You" : speaker };
  messages.push(message);
  clearSelection();
  thread.append(element("div", properties, name, bubble));
  setTabStop(thread.querySelectorAll(".bubble"), bubble);
  scrollToEnd();
}

/** Finds the links of each message that lacks them in this locale. Returns the server's answer for the last. */
export async function linkMessages(locale) {
  for (const message of messages) {
    if (!message.found || message.request.locale !== locale) message.found = linkMessage(message, locale);
  }
  return (await Promise.all(messages.map(({ found }) => found))).at(-1);
}

async function linkMessage(message, locale) {
  const { text, now, bubble } = message;
  const request = (message.request = { text, locale, now, utf16: true });
  const answer = await call("POST", "links", request).catch((error) => {
    message.found = null;
    throw error;
  });
  if (message.request === request) {
    if (bubble.nextElementSibling) clearSelection();
    bubble.replaceChildren(...linked(text, answer.links));
  }
  return answer;
}

export function clearThread() {
  clearSelection();
  messages.length = 0;
  thread.replaceChildren();
}

export function scrollToEnd() {
  thread.scrollTop = thread.scrollHeight;
}

export function clearSelection() {
  select(null);
  const card = thread.querySelector(".entity");
  if (card?.contains(document.activeElement)) card.previousElementSibling.focus();
  card?.remove();
  for (const piece of thread.querySelectorAll(".selected")) piece.classList.remove("selected");
}

function* linked(text, links) {
  let position = 0;
  for (const link of links) {
    yield* pieces(text, position, link.start);
    const properties = { tabIndex: -1, ...inOwnOrder(link.text), ...opening(link) };
    const anchor = element("a", properties, ...pieces(text, link.start, link.end));
    anchor.classList.toggle("warned", Boolean(link.warning));
    anchor.dataset.type = link.type;
    yield anchor;
    position = link.end;
  }
  yield* pieces(text, position, text.length);
}

/** Each word and each gap as an element that knows its offsets. */
function* pieces(text, start, end) {
  for (const { segment, index, isWordLike } of segmenter.segment(text.slice(start, end))) {
    const offsets = { start: start + index, end: start + index + segment.length };
    yield element("span", { className: isWordLike ? "word" : "", ...offsets }, segment);
  }
}

function onClick(event, bubble, request) {
  // With a modifier key a link opens as any link does, and a drag keeps the browser's own selection.
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const piece = event.target.closest(".word, a span") ?? event.target.closest("a")?.firstChild;
  if (piece && !piece.matches(".selected") && getSelection().isCollapsed) selectWord(piece, bubble, request);
  else clearSelection();
}

function onKey(event, bubble, request) {
  const words = [...bubble.querySelectorAll(".word")];
  const selected = words.filter((word) => word.matches(".selected"));
  if (event.key === "ArrowRight" || event.key === "ArrowLeft") {
    const forward = event.key === "ArrowRight";
    const from = words.indexOf(selected.at(forward ? -1 : 0));
    const word = words.at(forward ? (from + 1) % words.length : Math.max(from, 0) - 1);
    if (word) selectWord(word, bubble, request);
  } else if (event.key === "ArrowUp" || event.key === "ArrowDown") {
    const bubbles = [...thread.querySelectorAll(".bubble")];
    const next = bubbles[bubbles.indexOf(bubble) + (event.key === "ArrowUp" ? -1 : 1)] ?? bubble;
    setTabStop(bubbles, next);
    next.focus();
  } else if (event.key === "Enter") {
    bubble.nextElementSibling?.querySelector("a, button").focus();
  } else {
    return;
  }
  event.preventDefault();
}

async function selectWord(word, bubble, request) {
  const answer = await select(call("POST", "links/select", { ...request, start: word.start, end: word.end }));
  if (!answer) return;
  clearSelection();
  for (const piece of bubble.querySelectorAll("span")) {
    piece.classList.toggle("selected", piece.start < answer.end && answer.start < piece.end);
  }
  bubble.after(entityCard(answer.link, request.text.slice(answer.start, answer.end)));
  bubble.nextElementSibling.scrollIntoView({ block: "nearest" });
}

function entityCard(link, text) {
  const [name, action = "Open"] = link ? (ENTITIES[link.type] ?? [link.type]) : ["Text"];
  const value = link ? valueOf(link) : text;
  const copy = element("button", { className: "quiet", ...copying(value) }, "Copy");
  const description = element(
    "div",
    {},
    element("p", { className: "label" }, link?.detail ? `${name} · ${link.detail}` : name),
    element("p", { className: "value" }, element("span", inOwnOrder(value), value)),
    link?.warning && element("p", { className: "warning" }, link.warning),
  );
  const open = link?.uri && element("a", { className: "primary", ...opening(link) }, action);
  return element("div", { className: "entity" }, description, copy, open);
}
