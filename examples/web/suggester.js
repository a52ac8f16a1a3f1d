// textling's emoji suggestions, from the folder that `textling export emoji` writes.

import * as ort from "./node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs";
import { moodOf } from "./context.js";
import { applyingGuards } from "./guards.js";
import { Vocabulary } from "./vocabulary.js";
import { nameKey, wordSplitter } from "./words.js";

const NEVER = -1;
const LONGEST_NAME = 12;
const SKIN_TONES = { light: "🏻", "medium-light": "🏼", medium: "🏽", "medium-dark": "🏾", dark: "🏿" };

export async function fetchJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave status ${response.status}`);
  return response.json();
}

export class EmojiSuggester {
  /** Load the export at the URL `folder`. `graph` is model.onnx or model.ort. */
  static async load(folder, graph = "model.onnx") {
    const names = ["specification", "vocabulary", "labels", "guards"];
    const files = await Promise.all(names.map((name) => fetchJson(`${folder}/${name}.json`)));
    ort.env.wasm.numThreads = 1;
    return new EmojiSuggester(await ort.InferenceSession.create(`${folder}/${graph}`), ...files);
  }

  constructor(session, specification, vocabulary, labels, guards) {
    this.session = session;
    this.splitWords = wordSplitter(specification);
    this.vocabulary = new Vocabulary(vocabulary, specification);
    this.labels = labels.emoji;
    this.prior = labels.prior;
    this.guards = guards;
    this.classOf = new Map(this.labels.map(([emoji], index) => [emoji, index]));
    this.named = new Map(this.labels.map(([, name], index) => [name, index]));
  }

  /** What the model and the guards read: `{words, mended, ids, unread}`. */
  features(text) {
    const words = this.splitWords(text);
    return { words, ...this.vocabulary.encode(words, /\p{L}$/u.test(text.slice(-2))) };
  }

  /** The `k` likeliest emoji, best first, as `{emoji, score}`. The options are those of the Python package; `context` is a list of texts. */
  async suggest(text, { k = 24, context = [], skin_tone, max_version = Infinity, min_score = 0 } = {}) {
    const scores = await this.#scores(text, context);
    return this.labels
      .map(([emoji, , version, toned, tonedVersion], index) => {
        const tinted = skin_tone && toned && tonedVersion <= max_version;
        return {
          emoji: tinted ? toned.replaceAll(SKIN_TONES.light, SKIN_TONES[skin_tone]) : emoji,
          score: version > max_version ? NEVER : scores[index],
        };
      })
      .filter(({ score }) => score >= min_score)
      .sort((one, other) => other.score - one.score)
      .slice(0, k);
  }

  /** The model's probabilities: `{chances, chanceOf(emoji), grave}`. */
  async run(ids) {
    const outputs = await this.session.run({ ids: new ort.Tensor("int64", BigInt64Array.from(ids, BigInt), [1, ids.length]) });
    const grave = outputs.grave ? 1 / (1 + Math.exp(-outputs.grave.data[0])) : 0;
    return this.#probabilities(outputs[this.session.outputNames[0]].data, grave);
  }

  #probabilities(chances, grave) {
    return { chances, chanceOf: (emoji) => chances[this.classOf.get(emoji)] ?? 0, grave };
  }

  async #scores(text, context) {
    const features = this.features(text);
    const { words, ids } = features;
    const { chances, chanceOf, grave } = words.length ? await this.run(ids) : this.#probabilities(this.prior, 0);
    const ending = this.vocabulary.ending(ids);
    const atEnd = ending && (await this.run(ending)).chances;
    let scores = Array.from(chances, (chance, index) => (ending ? 0.65 * chance + 0.35 * atEnd[index] : chance));

    const mood = await moodOf(this, context, words);
    const guards = applyingGuards(this.guards, features, grave, chanceOf, mood?.gravity);
    const classesOf = (rule) => rule.blocked.map((emoji) => this.classOf.get(emoji)).filter((index) => index !== undefined);
    for (const rule of guards.filter(({ keep }) => keep)) for (const index of classesOf(rule)) scores[index] *= rule.keep;
    if (mood) {
      const share = 0.8 * mood.gravity * (1 - Math.max(...scores));
      scores = scores.map((score, index) => (1 - share) * score + share * mood.scores[index]);
    }
    for (const rule of guards.filter(({ keep }) => !keep)) for (const index of classesOf(rule)) scores[index] = NEVER;

    const named = words.length <= LONGEST_NAME ? this.named.get(nameKey(words)) : undefined;
    if (named === undefined) return scores;
    return scores.map((score, index) => (index === named ? 0.49 * Math.max(score, 0) + 0.51 : 0.49 * score));
  }
}
