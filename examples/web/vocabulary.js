// Turns words into token ids, mending typos and finishing a half-typed word. Step 2 of the export's PORTING.md.

const SHORTEST_MENDED = 4;
const LONGEST_MENDED = 24;
const SHORTEST_PART = 4;
const KEY_ROWS = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
const VOWELS = "aeiou";
const DIGITS = /^\p{Nd}+$/u;
const BARE_START = /^[a-z\u00c0-\u024f]{1,4}-$/;

export class Vocabulary {
  /** `stored` is the content of vocabulary.json, which in a model of format 1 is only the words. */
  constructor(stored, specification) {
    const { words, mendable, aliases, pairs } = Array.isArray(stored) ? { words: stored } : stored;
    const first = specification.first_word_id;
    this.specification = specification;
    this.mendable = words.slice(0, mendable ?? words.length);
    this.ids = new Map([...words.map((word, place) => [word, first + place]), ...Object.entries(aliases ?? {})]);
    this.pairs = pairs ? new Map() : null;
    for (let place = 0; place < pairs?.length; place += 2) {
      this.pairs.set(`${pairs[place]} ${pairs[place + 1]}`, first + words.length + place / 2);
    }
  }

  /** The ids; the words as they were read, if any was unknown; and whether half or more could not be read. */
  encode(words, unfinished) {
    const { length, buckets, start_id } = this.specification;
    const recent = words.slice(-length);
    const parts = recent.map((word, place) =>
      this.ids.has(word) ? [word] : this.#mend(word, unfinished && place === recent.length - 1),
    );
    const missed = parts.filter(([first]) => (this.ids.has(first) ? BARE_START.test(first) : !DIGITS.test(first)));
    const idOf = (word) => this.ids.get(word) ?? 1 + (crc32([...word].slice(-3).join("")) % buckets);
    const ids = [...parts.flat().slice(-length).reverse().map(idOf), start_id];
    const pairOf = (id, place) => this.pairs.get(`${id} ${ids.at(place - 1)}`) ?? start_id;
    return {
      ids: this.pairs ? [...ids, ...ids.map(pairOf)] : ids,
      mended: recent.every((word) => this.ids.has(word)) ? [] : parts.flat(),
      unread: recent.length > 0 && 2 * missed.length >= recent.length,
    };
  }

  /** The ids of a long text's last three words; null if it is not long. */
  ending(ids) {
    const [half, { start_id }] = [ids.length / 2, this.specification];
    return this.pairs && half > 24 ? [...ids.slice(0, 3), start_id, ...ids.slice(half, half + 3), start_id] : null;
  }

  #mend(word, unfinished) {
    const letters = [...word];
    if (DIGITS.test(word)) return [word];
    if (letters.length > LONGEST_MENDED) return this.pairs ? this.#parts(letters.slice(0, LONGEST_MENDED)) : [word];
    const simpler = [
      word.replace(/(.)\1{2,}/gu, "$1$1"),
      word.replace(/(.)\1{2,}/gu, "$1"),
      word.replace(/(.)\1+/gu, "$1"),
      letters.length > 3 ? word.replace(/s$/, "") : word,
    ];
    let found = simpler.find((other) => this.ids.has(other));
    if (unfinished) found ??= this.mendable.find((other) => other.startsWith(word));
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
    return this.mendable.find(
      (other) => edits.has(other) || (other.startsWith(letters[0]) && droppedOrSlipped(letters, [...other])),
    );
  }

  /** A word by its longest known start, which is a word that is followed by more, or an entry such as "funer-". */
  #parts(letters) {
    const ending = `-${letters.slice(-2).join("")}`;
    for (let cut = letters.length; cut > 0; cut--) {
      const [start, rest] = [letters.slice(0, cut).join(""), letters.slice(cut).join("")];
      if (cut >= SHORTEST_PART && cut <= letters.length - 3 && this.ids.has(start)) {
        return [start, ...(this.ids.has(rest) ? [rest] : this.#parts([...rest]))];
      }
      if (this.ids.has(`${start}-`)) return this.ids.has(ending) ? [`${start}-`, ending] : [`${start}-`];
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
