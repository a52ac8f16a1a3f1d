// Splits the end of a message into words. Step 1 of the export's PORTING.md.

const MODIFIERS = /[\ufe0f\u{1f3fb}-\u{1f3ff}]/gu;
const HANDLE_OR_URL = /@[\p{L}\p{N}_]+|https?:\/\/[^\p{White_Space}\x1c-\x1f]+/gu;
const NOT_IN_A_NAME = new Set(["!", "!!", "?", "??", ".", "..", ",", "&"]);

/** Returns a function from a text to its lower-case words, emoticons, emoji and telling punctuation. */
export function wordSplitter({ word_pattern, read_characters }) {
  const word = new RegExp(word_pattern, "gu");
  return (text) => {
    // Lengths are in code points, of which each takes at most two of JavaScript's units.
    const end = [...text.slice(-2 * read_characters)].slice(-read_characters).join("");
    const plain = end.replace(MODIFIERS, "").normalize("NFKC").replaceAll("’", "'").toLowerCase();
    return plain.replaceAll("n't", "nt").replace(HANDLE_OR_URL, " ").match(word) ?? [];
  };
}

/** The form in which a message is compared with emoji names. */
export function nameKey(words) {
  return words.filter((word) => !NOT_IN_A_NAME.has(word)).join(" ");
}
