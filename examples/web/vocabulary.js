// Turns words into token ids, mending typos and finishing a half-typed word. Step 2 of the export's PORTING.md.

const SHORTEST_MENDED = 4;
const LONGEST_MENDED = 24;
const SHORTEST_PART = 4;
const KEY_ROWS = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
const VOWELS = "aeiou";

export class Vocabulary {
  /** `words` are commonest first. */
  constructor(words, specification) {
    this.words = words;
    this.specification = specification;
    this.ids = new Map(words.map((word, place) => [word, specification.first_word_id + place]));
  }

  /** The ids, last word first; and, if any word was unknown, the words as they were read. */
  encode(words, unfinished) {
    const { length, buckets, start_id } = this.specification;
    const recent = words.slice(-length);
    const read = recent.flatMap((word, place) =>
      this.ids.has(word) ? [word] : this.#mend(word, unfinished && place === recent.length - 1),
    );
    const idOf = (word) => this.ids.get(word) ?? 1 + (crc32([...word].slice(-3).join("")) % buckets);
    return {
      ids: [...read.slice(-length).reverse().map(idOf), start_id],
      mended: recent.every((word) => this.ids.has(word)) ? [] : read,
    };
  }

  #mend(word, unfinished) {
    const letters = [...word];
    if (letters.length > LONGEST_MENDED || /^\p{Nd}+$/u.test(word)) return [word];
    const simpler = [
      word.replace(/(.)\1{2,}/gu, "$1$1"),
      word.replace(/(.)\1{2,}/gu, "$1"),
      word.replace(/(.)\1+/gu, "$1"),
      letters.length > 3 ? word.replace(/s$/, "") : word,
    ];
    let found = simpler.find((other) => this.ids.has(other));
    if (unfinished) found ??= this.words.find((other) => other.startsWith(word));
    if (letters.length >= SHORTEST_MENDED) found ??= this.#oneEditAway(letters);
    return found ? [found] : this.#parts(letters);
  }

  /** The commonest known word that differs by a letter added, swapped, dropped or slipped. */
  #oneEditAway(letters) {
    const edits = new Set();
    for (let cut = 1; cut < letters.length; cut++) {
      if (letters.length > SHORTEST_MENDED) edits.add(letters.toSpliced(cut, 1).join(""));
      edits.add(letters.toSpliced(cut - 1, 2, letters[cut], letters[cut - 1]).join(""));
    }
    return this.words.find(
      (other) => edits.has(other) || (other.startsWith(letters[0]) && droppedOrSlipped(letters, [...other])),
    );
  }

  /** Splits a hashtag or compound at its longest known start. */
  #parts(letters) {
    for (let cut = letters.length - 3; cut >= SHORTEST_PART; cut--) {
      const [start, rest] = [letters.slice(0, cut).join(""), letters.slice(cut).join("")];
      if (this.ids.has(start)) return [start, ...(this.ids.has(rest) ? [rest] : this.#parts([...rest]))];
    }
    return [letters.join("")];
  }
}

function droppedOrSlipped(typed, meant) {
  const dropped = meant.length === typed.length + 1;
  if (!dropped && meant.length !== typed.length) return false;
  let cut = 1;
  while (cut < typed.length && typed[cut] === meant[cut]) cut++;
  if (meant.slice(cut + 1).join("") !== typed.slice(dropped ? cut : cut + 1).join("")) return false;
  return dropped || couldSlip(meant[cut], typed[cut]);
}

/** A finger slips along its row, and spelling slips between vowels. Any letter off those rows may be mistyped. */
function couldSlip(meant, typed) {
  const row = KEY_ROWS.find((keys) => keys.includes(meant));
  if (!row || (VOWELS.includes(meant) && VOWELS.includes(typed))) return true;
  return row.includes(typed) && Math.abs(row.indexOf(typed) - row.indexOf(meant)) === 1;
}

function crc32(text) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}
