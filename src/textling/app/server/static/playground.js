// Ties the composer, the emoji panel, the thread and the inspector to the API.

import { call } from "./api.js";
import { ME, languageName, locale, onLocaleChange, resetChat, speaker } from "./chat.js";
import { showActions, showReplies } from "./chips.js";
import { beforeCaret, insert, setDraft, watchComposer } from "./composer.js";
import { byId, element, latestOnly } from "./dom.js";
import { chosenAlpha, inspectEmoji, inspectMessage, onAlphaChange, showFavorites, showTiming } from "./inspector.js";
import { markFavorites, onTap, showPanel, tapFirst } from "./panel.js";
import { clearProblem, watchProblems } from "./problems.js";
import { LANGUAGES, OPENING, SAMPLES } from "./samples.js";
import { closeSide } from "./sides.js";
import { addMessage, clearSelection, clearThread, linkMessages, recentTurns, scrollToEnd } from "./thread.js";
import { localTime } from "./values.js";

const INSPECTOR_DELAY_MS = 120;

// Each browser has its own favourites.
const user = localStorage.getItem("user") ?? `playground-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
localStorage.setItem("user", user);

const search = byId("search");
let favorites = new Map();
let isShowingSearch = false;
let inspectorTimer;

const loadPanel = latestOnly();
const loadFavorites = latestOnly();
const loadFindings = latestOnly();

const emojiRequest = () => ({ text: beforeCaret(), context: recentTurns(), user, locale: locale(), alpha: chosenAlpha() });

async function updatePanel() {
  const query = search.value.trim();
  const answer = await loadPanel(
    query ? call("POST", "emoji/search", { query, user, locale: locale() }) : call("POST", "emoji", emojiRequest()),
  );
  if (!answer) return;
  clearProblem();
  isShowingSearch = Boolean(query);
  showPanel(answer.emoji, favorites);
  showTiming("emoji", answer.timing);
  updateScores();
  return answer;
}

function updateScores() {
  clearTimeout(inspectorTimer);
  inspectorTimer = setTimeout(inspectEmoji, INSPECTOR_DELAY_MS, emojiRequest(), favorites);
}

async function updateFavorites() {
  const answer = await loadFavorites(call("GET", "favorites", { user }));
  if (!answer) return;
  favorites = new Map(answer.favorites.map(({ emoji, uses }) => [emoji, uses]));
  showFavorites(favorites);
  markFavorites(favorites);
  updateScores();
}

async function record(emoji, source) {
  await call("POST", "favorites", { user, emoji, ...source });
  await updateFavorites();
}

/** What was shown for an earlier message goes at once, whether or not the server answers. */
async function updateFindings() {
  const turns = recentTurns();
  const last = turns.at(-1);
  showFindings([]);
  const findings = await loadFindings(
    last &&
      Promise.all([
        linkMessages(locale()),
        last.speaker === ME ? undefined : call("POST", "replies", { turns, me: ME }),
        call("POST", "actions", { turns, me: ME, locale: locale(), now: localTime() }),
        call("POST", "links/redact", { text: last.text, locale: locale() }),
      ]),
  );
  if (findings) showFindings(findings, last.text);
}

function showFindings([found, suggested, next, redacted], text) {
  showActions(next?.actions);
  showReplies(suggested, (reply, event) => {
    // The chip is about to go, and the keyboard's focus with it.
    if (!event.detail) byId("draft").focus();
    post(ME, reply);
    updatePanel();
  });
  scrollToEnd();
  showTiming("links", found?.timing);
  showTiming("replies", suggested?.timing);
  inspectMessage({ ...found, ...suggested, redacted: redacted?.text === text ? null : redacted?.text });
}

function post(writer, text) {
  addMessage(writer, text);
  updateFindings();
}

/** Suggestions are for the chat on show, so a sample replaces it and never follows on from it. */
function startChat({ turns, locale, draft = "" }) {
  resetChat(turns.map(([writer]) => writer), locale);
  clearThread();
  for (const turn of turns) addMessage(...turn);
  setDraft(draft);
  search.value = "";
  updateFindings();
  updatePanel();
}

function sampleButton(sample, properties, ...children) {
  const onclick = () => {
    closeSide();
    startChat(sample);
  };
  return element("button", { onclick, ...properties }, ...children);
}

byId("samples").append(
  ...SAMPLES.map((sample) =>
    sampleButton(
      sample,
      { className: "card" },
      element("span", { className: "emoji", ariaHidden: true }, sample.icon),
      element("b", {}, sample.title),
      element("span", { className: "muted" }, sample.turns.map(([, text]) => text).join(" · ")),
    ),
  ),
);
byId("languages").append(...LANGUAGES.map((one) => sampleButton(one, { lang: one.locale }, languageName(one.locale))));
byId("restart").onclick = () => startChat({ turns: [] });

byId("forget").onclick = async () => {
  await call("DELETE", "favorites", { user });
  await Promise.all([updateFavorites(), updatePanel()]);
};

watchComposer({
  onSend: (text) => post(speaker, text),
  async onEdit(typedEmoji) {
    search.value = "";
    if (typedEmoji) await record(typedEmoji, { external: true });
    await updatePanel();
  },
});

onTap((emoji, position) => {
  // The panel keeps its order until the next edit, so that a second tap finds the same emoji.
  loadPanel(null);
  insert(emoji);
  record(emoji, isShowingSearch ? {} : { position });
});

search.oninput = updatePanel;
search.onkeydown = async (event) => {
  if (event.isComposing || !search.value) return;
  if (event.key === "Escape") {
    search.value = "";
    updatePanel();
  } else if (event.key === "Enter" && (await updatePanel())) {
    tapFirst();
  }
};

onAlphaChange(updatePanel);
onLocaleChange(() => Promise.all([updatePanel(), updateFindings()]));
watchProblems({
  onLost() {
    clearTimeout(inspectorTimer);
    showTiming("emoji");
    inspectEmoji(null);
  },
  retry: updatePanel,
  catchUp: () => Promise.all([updateFavorites(), updateFindings()]),
});

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  clearSelection();
  closeSide();
});

startChat(OPENING);
updateFavorites();
// On a touch screen, focus would raise the keyboard over the chat.
if (matchMedia("(pointer: fine)").matches) byId("draft").focus();
