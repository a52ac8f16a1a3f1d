// Ties the composer, the emoji panel, the thread and the inspector to the API.

import { call } from "./api.js";
import { byId, element, latestOnly } from "./dom.js";
import { chosenAlpha, inspectEmoji, inspectMessage, onAlphaChange, showFavorites, showTiming } from "./inspector.js";
import { onTap, showPanel } from "./panel.js";
import { OPENING, SAMPLES } from "./samples.js";
import { closeSide } from "./sides.js";
import { addMessage, clearSelection, clearThread, scrollToEnd, turns } from "./thread.js";

const INSPECTOR_DELAY_MS = 120;
// As many as the library reads. It keeps replies off after a crisis only while that is among the turns sent.
const RECENT_TURNS = 32;
const ONE_EMOJI = new RegExp("^\\p{RGI_Emoji}$", "v");

// Each browser has its own favourites.
const user = localStorage.getItem("user") ?? `playground-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
localStorage.setItem("user", user);

const draft = byId("draft");
let favorites = new Map();
let speaker = "me";
let panelText = null;
let inspectorTimer;

const loadPanel = latestOnly((request) => call("POST", "emoji", request));
const loadFavorites = latestOnly(() => call("GET", `favorites?${new URLSearchParams({ user })}`));
const loadFindings = latestOnly((requests) => Promise.all(requests));

async function updatePanel() {
  panelText = draft.value.slice(0, draft.selectionStart);
  const request = { text: panelText, user, alpha: chosenAlpha() };
  const answer = await loadPanel(request);
  if (!answer) return;
  byId("problem").hidden = true;
  showPanel(answer.emoji, favorites);
  showTiming("emoji", answer.timing);
  clearTimeout(inspectorTimer);
  inspectorTimer = setTimeout(inspectEmoji, INSPECTOR_DELAY_MS, request, favorites);
}

async function updateFavorites() {
  const answer = await loadFavorites();
  if (!answer) return;
  favorites = new Map(answer.favorites.map(({ emoji, uses }) => [emoji, uses]));
  showFavorites(favorites);
  await updatePanel();
}

async function record(emoji, source) {
  await call("POST", "favorites", { user, emoji, ...source });
  await updateFavorites();
}

async function post(message) {
  const links = addMessage(message);
  byId("replies").replaceChildren();
  if (message.speaker === "me") {
    await loadFindings([links]);
    return;
  }
  const replies = call("POST", "replies", { turns: turns.slice(-RECENT_TURNS) });
  const findings = await loadFindings([links, replies, call("POST", "emotion", { text: message.text })]);
  if (findings) showFindings(...findings);
}

function showFindings(found, { replies, declined, reason, timing }, emotion) {
  const chips = replies.map((reply) => {
    const text = reply.emoji ? `${reply.text} ${reply.emoji}` : reply.text;
    const onclick = (event) => {
      // The chip is about to go, and the keyboard's focus with it.
      if (!event.detail) draft.focus();
      post({ speaker: "me", text });
    };
    return element("button", { onclick }, text);
  });
  byId("replies").replaceChildren(...(declined ? [element("p", {}, `No suggestions: ${reason}.`)] : chips));
  scrollToEnd();
  showTiming("links", found.timing);
  showTiming("replies", timing);
  inspectMessage({ replies, declined, links: found.links, emotion });
}

function fitDraft() {
  draft.style.height = "auto";
  draft.style.height = `${draft.scrollHeight + 2}px`;
  byId("send").disabled = !draft.value.trim();
}

draft.oninput = (event) => {
  fitDraft();
  if (ONE_EMOJI.test(event.data ?? "")) record(event.data, { external: true });
  else updatePanel();
};
// The panel suggests for the text before the caret, wherever that moves.
draft.onkeyup = draft.onclick = () => draft.value.slice(0, draft.selectionStart) === panelText || updatePanel();
draft.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("composer").requestSubmit();
};

byId("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = draft.value.trim();
  if (!text) return;
  draft.value = "";
  draft.focus();
  fitDraft();
  post({ speaker, text });
  updatePanel();
};

byId("speaker").onclick = ({ target }) => {
  speaker = speaker === "me" ? "Sam" : "me";
  Object.assign(target, { textContent: speaker === "me" ? "Me" : "Sam", ariaPressed: speaker !== "me" });
  draft.placeholder = speaker === "me" ? "Message" : "Message from Sam";
  draft.focus();
};

byId("restart").onclick = () => {
  loadFindings([]);
  clearThread();
  byId("replies").replaceChildren();
  inspectMessage();
};

byId("forget").onclick = async () => {
  await call("DELETE", `favorites?${new URLSearchParams({ user })}`);
  await updateFavorites();
};

byId("samples").append(
  ...SAMPLES.map(({ icon, title, ...message }) => {
    const onclick = () => {
      closeSide();
      // Samples do not follow from each other, so each starts a new chat.
      clearThread();
      post({ speaker: "Sam", ...message });
    };
    return element(
      "button",
      { className: "card", onclick },
      element("span", { className: "emoji", ariaHidden: true }, icon),
      element("b", {}, title),
      element("span", { className: "muted" }, message.text),
    );
  }),
);

onTap((emoji, position) => {
  draft.setRangeText(emoji, draft.selectionStart, draft.selectionEnd, "end");
  panelText = draft.value.slice(0, draft.selectionStart);
  fitDraft();
  record(emoji, { position });
});
onAlphaChange(updatePanel);

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  clearSelection();
  closeSide();
});
addEventListener("unhandledrejection", (event) => {
  Object.assign(byId("problem"), { textContent: event.reason.message, hidden: false });
});

OPENING.slice(0, -1).forEach(addMessage);
post(OPENING.at(-1));
updateFavorites();
// On a touch screen, focus would raise the keyboard over the chat.
if (matchMedia("(pointer: fine)").matches) draft.focus();
