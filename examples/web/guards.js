// Rules that keep insulting or tactless emoji away from a message. Step 4 of the export's PORTING.md.

const chanceOfAny = (listed, chanceOf) => listed.reduce((sum, emoji) => sum + chanceOf(emoji), 0);

/** Whether `words` hold one of a rule's phrases or stems, outside its idioms. */
export function matches(rule, words) {
  const line = rule.idioms.reduce((text, idiom) => text.replaceAll(` ${idiom} `, " | "), ` ${words.join(" ")} `);
  return rule.phrases.some((phrase) => line.includes(` ${phrase} `)) || rule.stems.some((stem) => line.includes(` ${stem}`));
}

/** The rules of guards.json that a message sets off. `grave` and `chanceOf` each emoji are the model's probabilities. */
export function applyingGuards(rules, { words, mended, unread }, grave, chanceOf, lingering = 0) {
  return rules.filter(
    (rule) =>
      !rule.lifts &&
      (isGrave(rule, Math.max(grave, lingering), chanceOf) ||
        (unread && rule.unread) ||
        (rule.signal_emoji.length && Math.max(lingering, chanceOfAny(rule.signal_emoji, chanceOf)) > rule.signal_share) ||
        matches(rule, [...words, ...mended])),
  );
}

/** Whether a message that is grave with the probability `grave` sets a rule off. */
export function isGrave(rule, grave, chanceOf) {
  return grave > rule.grave_above + rule.excuse * chanceOfAny(rule.excusing_emoji, chanceOf);
}
