// Rules that keep insulting or tactless emoji away from a message. Step 4 of the export's PORTING.md.

/** The rules of guards.json that a message sets off. `grave` and `chanceOf` each emoji are the model's probabilities. */
export function applyingGuards(rules, { words, mended, unread }, grave, chanceOf) {
  const line = ` ${[...words, ...mended].join(" ")} `;
  const chanceOfAny = (listed) => listed.reduce((sum, emoji) => sum + chanceOf(emoji), 0);
  return rules.filter((rule) => {
    if (grave > rule.grave_above + rule.excuse * chanceOfAny(rule.excusing_emoji) || (unread && rule.unread)) return true;
    if (chanceOfAny(rule.signal_emoji) > rule.signal_share) return true;
    const rest = rule.idioms.reduce((text, idiom) => text.replaceAll(` ${idiom} `, " | "), line);
    return rule.phrases.some((phrase) => rest.includes(` ${phrase} `)) || rule.stems.some((stem) => rest.includes(` ${stem}`));
  });
}
