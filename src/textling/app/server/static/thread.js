// The messages: their links, and the selection that a tap on a word grows to its entity.

import { call } from "./api.js";
import { byId, element, latestOnly, setTabStop } from "./dom.js";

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
};
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const thread = byId("thread");
const select = latestOnly((request) => request && call("POST", "links/select", request));

/** The turns that replies are suggested for, oldest first. */
export const turns = [];

/** Shows a message at once, and its links when they come. Returns the server's answer. */
export async function addMessage({ speaker, text, locale = navigator.language }) {
  const request = { text, locale, now: localTime(), utf16: true };
  const bubble = element("p", { className: "bubble", dir: "auto" }, text);
  bubble.setAttribute("aria-describedby", "message-keys");
  bubble.onclick = (event) => onClick(event, bubble, request);
  bubble.onkeydown = (event) => onKey(event, bubble, request);
  turns.push({ speaker, text });
  clearSelection();
  const message = element("div", { className: `message ${speaker === "me" ? "mine" : "theirs"}` }, bubble);
  thread.append(Object.assign(message, { role: "group", ariaLabel: speaker === "me" ? "You" : speaker }));
  setTabStop(thread.querySelectorAll(".bubble"), bubble);
  scrollToEnd();

  const answer = await call("POST", "links", request);
  bubble.replaceChildren(...linked(text, answer.links));
  scrollToEnd();
  return answer;
}

export function clearThread() {
  turns.length = 0;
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

function localTime() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function* linked(text, links) {
  let position = 0;
  for (const link of links) {
    yield* pieces(text, position, link.start);
    const properties = { tabIndex: -1, className: link.warning ? "warned" : "", ...opening(link) };
    const anchor = element("a", properties, ...pieces(text, link.start, link.end));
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

const opening = (link) => (link?.uri ? { href: link.uri, target: "_blank", rel: "noopener noreferrer" } : {});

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
  const answer = await select({ ...request, start: word.start, end: word.end });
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
  const value = link?.value ?? text;
  const copy = element("button", { className: "quiet", hidden: !navigator.clipboard }, "Copy");
  copy.onclick = async () => {
    await navigator.clipboard.writeText(value);
    copy.textContent = "Copied";
  };
  const description = element(
    "div",
    {},
    element("p", { className: "label" }, link?.detail ? `${name} · ${link.detail}` : name),
    element("p", { className: "value", dir: "auto" }, value),
    link?.warning && element("p", { className: "warning" }, link.warning),
  );
  const open = link?.uri && element("a", { className: "primary", ...opening(link) }, action);
  return element("div", { className: "entity" }, description, copy, open);
}
