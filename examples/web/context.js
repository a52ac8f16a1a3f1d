// What earlier turns leave behind for the emoji of the next. "Context" in the export's PORTING.md.

import { applyingGuards, isGrave, matches } from "./guards.js";

const FAINTEST = 0.2;
const SAD = [..."😢😔😞💔😟😥😰😨🫂😿🙁🤒🤕"];

function lift(rules, words) {
  if (words.at(-1)?.endsWith("?")) return 0;
  return Math.max(0, ...rules.filter((rule) => rule.lifts && matches(rule, words)).map((rule) => rule.lifts));
}

async function moodOfTurn(suggester, words) {
  const features = { words, ...suggester.vocabulary.encode(words, false), unread: false };
  const { grave, chanceOf } = await suggester.run(features.ids);
  const rules = suggester.guards;
  const stated = applyingGuards(rules, features, 0, chanceOf).some((rule) => rule.signal_emoji.length || rule.grave_above < 1);
  const judged = rules.some((rule) => !rule.keep && !rule.lifts && isGrave(rule, grave, chanceOf));
  const sadness = SAD.reduce((sum, emoji) => sum + chanceOf(emoji), 0);
  const gravity = Math.max(stated ? 0.9 : 0, stated || judged ? grave : 0, sadness);
  const blocked = new Set(applyingGuards(rules, features, grave, chanceOf, gravity).flatMap((rule) => rule.blocked));
  const scores = suggester.labels.map(([emoji]) => (blocked.has(emoji) ? 0 : chanceOf(emoji)));
  const total = scores.reduce((sum, score) => sum + score, 0) || 1;
  return { gravity, scores: scores.map((score) => score / total) };
}

/** The `{gravity, scores}` that the texts of `context`, oldest first, leave for the words of `draft`; or null. */
export async function moodOf(suggester, context, draft) {
  if (lift(suggester.guards, draft)) return null;
  let [mood, left] = [null, 1];
  for (const text of context.slice(-32).reverse()) {
    if (left <= (mood?.gravity ?? FAINTEST)) break;
    if (!text.trim()) continue;
    const words = suggester.splitWords(text);
    const lifted = lift(suggester.guards, words);
    const told = words.filter((word) => /[^?]/.test(word));
    const turn = told.length && lifted < 1 ? await moodOfTurn(suggester, told) : null;
    if (turn && left * turn.gravity > (mood?.gravity ?? FAINTEST)) mood = { ...turn, gravity: left * turn.gravity };
    left *= (1 - lifted) * 0.93 * 0.96 ** Math.min(words.length, 12);
  }
  return mood;
}
