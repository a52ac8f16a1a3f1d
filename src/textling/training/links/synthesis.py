"""Makes labelled messages from real pieces and a recipe's phrases."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random

from textling.evaluation.links_data import Message, Span
from textling.files import read_toml
from textling.training.links.addresses import vary
from textling.training.links.grammar import Grammar, Rules, read_rules
from textling.training.links.phones import national_number, phone_number, similar_number
from textling.training.links.pieces import Pieces

REFERENCE = "reference"
"""The type of a number that its context shows to be no phone. The networks learn it as no entity."""

# While a message is being edited, private-use characters mark its entities.
_FIRST_MARK, _END_MARK = 0xF0000, "\U000ffffd"
_MARKED = re.compile("([\U000f0000-\U000f0fff])([^\U000f0000-\U000ffffd]+)\U000ffffd")
_ANY_MARK = re.compile("[\U000f0000-\U000ffffd]")
_PUNCTUATION = re.compile(r"(?<=[^\s\d])([,.?!]|'s)(?= |$)")
_SENTENCE_START = re.compile(r"(?:^|[.!?] )\w")
_SPACES = re.compile(" {2,}")
_SHORT_WORD_AND_NUMBER = re.compile(r"[^\W\d]{1,9} [\d/-]+\w?")
_WORD = re.compile(r"[A-Za-z']+")
_LONE_NUMBER = re.compile(r"(?<!\S)\d{1,4}(?= [^\W\d])")

Filler = Callable[[Random], str]


@dataclass(frozen=True)
class Language:
    """An entry of the phrase folder's languages.toml."""

    weight: float
    countries: list[str]
    """Whose phone numbers, and in Latin script whose addresses, it is mostly written with."""
    script: str = "Latin"
    made_addresses: float = 0.15
    """The share of addresses that come from its `made_address` rule rather than from the lists."""
    spaced: bool = True
    digits: str = ""
    """Its own ten digits, which some messages use."""


class Synthesizer:
    """A source of labelled messages.

    Args:
        folder: A recipe's phrases: languages.toml, common.toml, and a file for each language.
        values: For each of a user's types, what makes a value of it.
        vary_context: False gives every entity a sentence on both sides.
    """

    def __init__(
        self, folder: Path, pieces: Pieces, values: Mapping[str, Filler] | None = None, vary_context: bool = True
    ) -> None:
        self._pieces, self._values, self._vary_context = pieces, dict(values or {}), vary_context
        self._types = ["address", "phone", REFERENCE, *self._values]
        table = read_toml(folder / "languages.toml")
        self._synonyms = {
            word.lower(): group.split("|") for group in table.pop("synonyms") for word in group.split("|")
        }
        self._texting = {word: short for word, *short in (group.split("|") for group in table.pop("texting", ()))}
        self.languages = {code: Language(**entry) for code, entry in table.items()}
        self._codes = list(self.languages)
        self._weights = list(accumulate(language.weight for language in self.languages.values()))
        self._latin_addresses = [text for key, texts in pieces.addresses.items() if len(key) == 2 for text in texts]
        common = read_rules(folder / "common.toml")
        self.grammars = {code: self._grammar(code, common | read_rules(folder / f"{code}.toml")) for code in table}

    def message(self, rng: Random) -> Message:
        """A random message."""
        code = rng.choices(self._codes, cum_weights=self._weights)[0]
        language, say = self.languages[code], self.grammars[code].say
        if self._pieces.chat_with_digits and rng.random() < 0.12:
            return self.unmark(_renumber(rng.choice(self._pieces.chat_with_digits), rng), "en")
        text = say("own_message" if self._values and rng.random() < 0.35 else "message", rng)
        if code == "en" and rng.random() < 0.04:
            text = self._texted(text, rng)
        if not self._vary_context:
            text = f"{say('sentence', rng)} {text} {say('sentence', rng)}"
        elif rng.random() < 0.12 and self.mark(REFERENCE, "")[0] not in text:
            text = _trim(text, rng, language.spaced)
        return self.unmark(_roughen(text, rng, language), code)

    def mark(self, kind: str, text: str) -> str:
        """`text` as an entity, for a slot of a template."""
        return chr(_FIRST_MARK + self._types.index(kind)) + text + _END_MARK

    def unmark(self, marked: str, code: str) -> Message:
        """The message that an expanded template stands for."""
        parts = _MARKED.split(_SPACES.sub(" ", marked).strip(" "))
        text, spans = _ANY_MARK.sub("", parts[0]), []
        for mark, entity, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            start = len(text) + len(entity) - len(entity.lstrip())
            spans.append(Span(start, start + len(entity.strip()), self._types[ord(mark) - _FIRST_MARK]))
            text += entity + _ANY_MARK.sub("", after)
        return Message(text, tuple(spans), language=code, region=self.languages[code].countries[0])

    def _texted(self, marked: str, rng: Random) -> str:
        """In SMS-speak, whose 2 and 4 number no house. Entities stay as they are."""

        def shorten(word: re.Match[str]) -> str:
            short = self._texting.get(word[0].lower())
            return rng.choice(short) if short and rng.random() < 0.8 else word[0]

        parts = re.split(f"({_ANY_MARK.pattern}.*?{_END_MARK})", marked, flags=re.DOTALL)
        return "".join(part if index % 2 else _WORD.sub(shorten, part) for index, part in enumerate(parts))

    def _grammar(self, code: str, rules: Rules) -> Grammar:
        language, pieces = self.languages[code], self._pieces
        gap = " " * language.spaced
        local = [text for country in language.countries for text in pieces.addresses.get(country, ())]
        addresses = local if language.script == "Latin" else pieces.addresses.get(language.script, [])
        sentences = pieces.sentences.get(code, [])
        names = pieces.names.get(language.script, [])
        words = _vocabulary(sentences, language.spaced)

        def say(name: str, rng: Random) -> str:
            return self.grammars[code].say(name, rng)

        def real_or_written(texts: Sequence[str], rule: str, share: float) -> Filler:
            return lambda rng: rng.choice(texts) if texts and rng.random() < share else say(rule, rng)

        def address(rng: Random) -> str:
            foreign = self._latin_addresses and rng.random() < (0.15 if language.script == "Latin" else 0.04)
            if foreign:
                text = rng.choice(self._latin_addresses)
            else:
                text = real_or_written(addresses, "made_address", 1 - language.made_addresses)(rng)
            text = vary(text, rng, self._synonyms).rstrip(" ,.-/")
            # Outside its own language, "Polna 7" is any word beside a number.
            return address(rng) if foreign and _SHORT_WORD_AND_NUMBER.fullmatch(text) else self.mark("address", text)

        def phone(rng: Random) -> str:
            number = phone_number(rng, language.countries, pieces.phones)
            if rng.random() < 0.07:
                number = say("made_phone", rng)
            return self.mark("phone", number + (say("extension", rng) if rng.random() < 0.035 else ""))

        def evident_phone(rng: Random) -> str:
            number = phone(rng)
            return number if len(number[1:-1]) >= 10 else evident_phone(rng)

        def phones(rng: Random) -> str:
            numbers = [phone_number(rng, language.countries, pieces.phones)]
            for _ in range(1 + (rng.random() < 0.15)):
                alike = rng.random() < 0.8
                numbers.append(similar_number(numbers[0], rng) if alike else phone_number(rng, language.countries, {}))
            # Two short numbers side by side would be one long one.
            if min(sum(map(str.isdecimal, number)) for number in numbers) < 8:
                return phones(rng)
            return say("between_phones", rng).join(self.mark("phone", number) for number in numbers)

        def reference(rng: Random) -> str:
            shaped = rng.random() < 0.75
            number = national_number(rng, language.countries, pieces.phones) if shaped else say("identifier", rng)
            return self.mark(REFERENCE, number)

        def fragment(rng: Random, opening: bool) -> str:
            """The start of a sentence, or the end of one."""
            sentence = say("sentence", rng)
            units = sentence.split() if language.spaced else sentence
            size = rng.randint(1, 7 if language.spaced else 14)
            return gap.join(units[:size] if opening == (rng.random() < 0.7) else units[-size:])

        def own(rng: Random, named: bool) -> str:
            kind = rng.choice(list(self._values))
            label = kind.replace("_", " ") + say("after_label", rng) if named else ""
            return label + self.mark(kind, self._values[kind](rng))

        functions: dict[str, Filler] = {
            "_": lambda rng: gap if language.spaced or rng.random() < 0.75 else " ",
            "newline": lambda _: "\n",
            "address": address,
            "phone": phone,
            "phones": phones,
            "texted": lambda rng: self._texted(say(rng.choice(("sentence", "text_talk")), rng), rng),
            "evident_phone": evident_phone,
            "short_phone": lambda rng: self.mark("phone", say("short_code", rng)),
            "reference": reference,
            "own": partial(own, named=False),
            "named_own": partial(own, named=True),
            "sentence": real_or_written(sentences, "small_talk", 0.8),
            "opening": partial(fragment, opening=True),
            "closing": partial(fragment, opening=False),
            "name": real_or_written(names, "Word", 0.85),
            "word": real_or_written(words, "made_word", 0.9),
            "Word": lambda rng: say("word", rng).capitalize(),
        }
        return Grammar(rules, functions)


def _vocabulary(sentences: Sequence[str], spaced: bool) -> list[str]:
    """The words of `sentences`, once each, so that most are rare; in unspaced text, short runs of characters."""
    if spaced:
        words = (word.lower() for sentence in sentences[:20_000] for word in sentence.split())
        return sorted(
            {word for word in words if len(word) > 1 and not re.search(r"[\d!-@\[-`،؟।…\U0001f000-\U0001ffff]", word)}
        )
    runs = (run for sentence in sentences for run in re.findall(r"[\u4e00-\u9fff]{2,3}|[ก-ฮเ-ไ][ก-๎]{3,6}", sentence))
    return sorted(set(runs))


def _renumber(text: str, rng: Random) -> str:
    """Chat counts in small numbers, so without this any large one before a word would pass for a house's."""
    if rng.random() < 0.5:
        return text
    return _LONE_NUMBER.sub(lambda _: str(rng.randrange(1, 10 ** rng.randint(2, 4))), text)


def _trim(text: str, rng: Random, spaced: bool) -> str:
    """Leave from no context to a few words of it around the entities."""
    marks = [match.start() for match in _ANY_MARK.finditer(text)]
    if not marks:
        return text
    before, after = text[: marks[0]], text[marks[-1] + 1 :]
    left, right = rng.choice((0, 0, 1, 2, 3, 5)), rng.choice((0, 0, 1, 2, 3, 5))
    if spaced:
        before, after = " ".join(before.split(" ")[-left - 1 :]), " ".join(after.split(" ")[: right + 1])
    else:
        before, after = before[max(0, len(before) - 2 * left) :], after[: 2 * right]
    return before + text[marks[0] : marks[-1] + 1] + after


def _roughen(text: str, rng: Random, language: Language) -> str:
    """Type a message as carelessly as people do."""
    style = rng.random()
    if style < 0.17:
        text = text.lower()
    elif style < 0.2:
        text = text.upper()
    elif style < 0.75:
        text = _SENTENCE_START.sub(lambda match: match[0].upper(), text)
    if rng.random() < 0.06 and text[(place := rng.randrange(len(text) + 1)) : place + 2].isalpha() and language.spaced:
        text = text[:place] + text[place : place + 2][::-1] + text[place + 2 :]
    style = rng.random()
    if style < 0.03:
        text = _PUNCTUATION.sub(r" \1", text)
    elif style < 0.07:
        text = re.sub(f"(?<={_END_MARK})([.,!?]?) (?=[^\\W\\d])", r"\1", text) if _ends_in_digit(text) else text
    elif style < 0.1:
        text = re.sub("(?<=[^\\W\\d]) (?=[\U000f0000-\U000f0fff][\\d+(])", "", text)
    if language.digits and rng.random() < 0.2:
        text = text.translate(str.maketrans("0123456789", language.digits))
    return text


def _ends_in_digit(text: str) -> bool:
    """Whether every entity does: letters glued to letters leave no place to part them."""
    return all(match[2][-1].isdecimal() for match in _MARKED.finditer(text))
