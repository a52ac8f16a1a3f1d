// The inspector: timings, scores, and what alpha does to the panel.

import { call } from "./api.js";
import { byId, element, latestOnly } from "./dom.js";
import { inOwnOrder, valueOf } from "./values.js";

const SCORES = 8;
const LADDER = [0, 0.25, 0.5, 0.9];
const LADDER_WIDTH = 9;
const FAVORITES = 12;

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const duration = (ms) => (ms < 1 ? `${Math.round(1000 * ms)} µs` : `${ms.toFixed(ms < 100 ? 1 : 0)} ms`);
const note = (text) => element("span", { className: "muted" }, text);

const loadScores = latestOnly();

/** The alpha that is set, or null for the default method. */
export const chosenAlpha = () => (byId("use-alpha").checked ? byId("alpha").valueAsNumber : null);

export function onAlphaChange(listener) {
  const show = () => (byId("alpha-value").value = chosenAlpha()?.toFixed(2) ?? "default");
  byId("alpha").oninput = byId("use-alpha").onchange = (event) => {
    if (event.target.id === "alpha") byId("use-alpha").checked = true;
    show();
    listener();
  };
  show();
}

export function showTiming(feature, milliseconds) {
  byId(`time-${feature}`).textContent = milliseconds === undefined ? "–" : duration(milliseconds);
}

export function showFavorites(favorites) {
  const counts = [...favorites].slice(0, FAVORITES).map(([emoji, uses]) =>
    element("span", { className: "count" }, element("span", { className: "emoji" }, emoji), ` ${uses}`),
  );
  byId("favorites").replaceChildren(...(counts.length ? counts : [note("None yet. Tap a few emoji to see what alpha does.")]));
  byId("forget").disabled = !counts.length;
}

/** Shows the scores for a request to /v1/emoji; with null, none. */
export async function inspectEmoji(request, favorites) {
  if (!request) for (const id of ["words", "scores", "ladder"]) byId(id).replaceChildren();
  const explain = (options) => call("POST", "emoji/explain", { ...request, ...options });
  const answers = await loadScores(
    request && Promise.all([explain({ k: SCORES }), ...LADDER.map((alpha) => explain({ alpha, k: LADDER_WIDTH }))]),
  );
  if (!answers) return;
  const [{ suggestions, model_scores: modelScores, words, guards }, ...rungs] = answers;
  byId("words").replaceChildren(
    note(words.length ? "Read as" : "With no words: favourites, then popular emoji."),
    ...words.slice(-12).map((word) => element("code", {}, word)),
    ...guards.map((guard) => element("span", { className: "tag" }, `guard: ${guard}`)),
  );
  const most = Math.max(...modelScores, ...suggestions.map(({ score }) => score));
  byId("scores").replaceChildren(...suggestions.map((one, place) => scoreRow(one, modelScores[place], most)));
  byId("ladder").replaceChildren(...rungs.map((rung, place) => ladderRow(LADDER[place], rung.suggestions, favorites)));
}

/** Shows what was found in the last message. */
export function inspectMessage({ replies = [], declined, links = [], redacted }) {
  const cell = (text) => element("td", {}, element("span", inOwnOrder(text), text));
  const row = (...cells) => element("tr", {}, ...cells.map(cell));
  const feeling = replies[0]?.emotion;
  byId("emotion").replaceChildren(feeling ? element("span", { className: "tag" }, feeling) : "");
  byId("findings").replaceChildren(
    ...replies.map((reply) => row(reply.intent?.replaceAll("_", " ") ?? "reply", reply.text, reply.score.toFixed(2))),
    ...(declined ? [row("declined", declined, "")] : []),
    ...links.map((link) => row(link.type, valueOf(link), link.score.toFixed(2))),
    ...(redacted ? [row("redacted", redacted, "")] : []),
  );
}

function scoreRow({ emoji, score }, modelScore, most) {
  const bar = (className, value) => {
    const node = element("i", { className });
    node.style.width = percent(value / most);
    return node;
  };
  return element(
    "li",
    {},
    element("span", { className: "emoji" }, emoji),
    element("span", {}, bar("model", modelScore), bar("personal", score)),
    note(percent(modelScore)),
    element("b", {}, percent(score)),
  );
}

function ladderRow(alpha, suggestions, favorites) {
  const cell = ({ emoji }) => element("td", { className: favorites.has(emoji) ? "emoji favorite" : "emoji" }, emoji);
  return element("tr", {}, element("th", { scope: "row" }, `α ${alpha.toFixed(2)}`), ...suggestions.map(cell));
}
