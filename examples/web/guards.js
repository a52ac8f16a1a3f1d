// Rules that keep insulting or tactless emoji away from a message. Step 4 of the export's PORTING.md.

/** The rules of guards.json that `words`, or the model's `chanceOf` each emoji, set off. */
export function applyingGuards(rules, words, chanceOf) {
  const line = ` ${words.join(" ")} `;
  return rules.filter(({ phrases, idioms = [], signal_emoji = [], signal_share = 1 }) => {
    if (signal_emoji.reduce((sum, emoji) => sum + chanceOf(emoji), 0) > signal_share) return true;
    const rest = idioms.reduce((text, idiom) => text.replaceAll(` ${idiom} `, " | "), line);
    return phrases.some((phrase) => rest.includes(` ${phrase} `));
  });
}
