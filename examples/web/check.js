// Replays the export's reference files, which the Python package wrote.

import { fetchJson } from "./suggester.js";

const SCORE_TOLERANCE = 1e-4;
const TIE = 1e-5;

/** How many reference inputs there are, and a line for each one on which `suggester` differs. */
export async function check(suggester, folder) {
  const features = await fetchJson(`${folder}/reference/features.json`);
  const outputs = await fetchJson(`${folder}/reference/outputs.json`);
  const differences = [];
  for (const [place, { text, options, suggestions }] of outputs.entries()) {
    const found = suggester.features(text);
    const wrong = ["words", "mended", "ids", "unread"].filter((key) => JSON.stringify(found[key]) !== JSON.stringify(features[place][key]));
    if (!sameSuggestions(await suggester.suggest(text, options), suggestions)) wrong.push("suggestions");
    if (wrong.length) differences.push(`${JSON.stringify(text.slice(0, 60))} differs in ${wrong.join(", ")}`);
  }
  return { total: outputs.length, differences };
}

/** Processors round differently, so emoji whose scores all but tie may change places, at the panel's end too. */
function sameSuggestions(found, expected) {
  return (
    found.length === expected.length &&
    found.every(({ emoji, score }, place) => {
      const match = expected.find((other) => other.emoji === emoji);
      const tied = Math.abs((match ?? expected.at(-1)).score - expected[place].score) < TIE;
      return tied && Math.abs(score - expected[place].score) < (match ? SCORE_TOLERANCE : TIE);
    })
  );
}
