"""Matches what is typed into a picker's search box against the names and keywords of emoji."""

import json
import re
import unicodedata
import zipfile
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from textling.emoji.guards import Guard
from textling.emoji.network import Scores
from textling.emoji.words import name_key, split_words
from textling.text.emoji_forms import EMOJI, plain_form
from textling.text.locales import language_of

_WORTH = {"name": 1.1, "everyday": 1.0, "shortcode": 0.85, "keyword": 0.6}
# What is left of a term's worth when the query matches it less than exactly.
_IN_ENGLISH, _UNACCENTED, _ONE_WORD, _PREFIX, _INSIDE, _TYPO, _WORD_BY_WORD = 0.9, 0.9, 0.55, 0.75, 0.5, 0.6, 0.9
_ASKED_FOR = 4.0
_LONGEST_QUERY = 100
# The model orders the emoji that match about as well, and adds those that it thinks likely.
_LIKELY_POWER, _MEANING_WORTH, _LEAST_MEANING, _LEAST_LIFT = 0.1, 0.6, 0.015, 2
_LEAST_CHANCE = 1e-3
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f\u093c]")
# Katakana is typed as hiragana, and these letters have no decomposition that drops their stroke.
_LOOK_ALIKES = str.maketrans("ıłđøىة", "ildoيه") | {kana: kana - 0x60 for kana in range(0x30A1, 0x30F7)}
_SEPARATORS = re.compile(r"(?<=\w)[-_:,.\s]+(?=\w)|\s+")
_SHORTCODE = re.compile(r":([\w+-]{2,}):?|:(\w):")


def term_key(text: str) -> str:
    """The form in which queries and terms are compared. Hangul is decomposed, so half a syllable is a prefix.

    >>> term_key(" Thumbs_Up "), term_key(":-)")
    ('thumbs up', ':-)')
    """
    return _SEPARATORS.sub(" ", unicodedata.normalize("NFKD", text.casefold()).replace("’", "'")).strip()


def unaccented(key: str) -> str:
    """Decomposed text as it is typed by someone who leaves accents out."""
    return _ACCENTS.sub("", key).translate(_LOOK_ALIKES)


class Terms:
    """One language's terms, each with what it is worth for each of its emoji."""

    def __init__(self, kinds: Mapping[str, Mapping[str, Sequence[str]]], class_of: Mapping[str, int]) -> None:
        self._size = len(class_of)
        self._listed = {
            kind: [(term, class_of[emoji]) for emoji in terms if emoji in class_of for term in terms[emoji]]
            for kind, terms in kinds.items()
        }
        self.shortcodes = {term_key(term): index for term, index in self._listed.get("shortcode", [])}

    def names(self) -> dict[str, int]:
        """Each emoji's class by the `name_key` of its name."""
        return {name_key(split_words(term)): index for term, index in self._listed.get("name", [])}

    def match(self, key: str) -> Scores:
        """How well each emoji matches a query: as a whole, or else in every one of its words."""
        scores = self._index.match(key)
        if len(words := key.split(" ")) > 1:
            each = np.array([self._index.match(word) for word in words])
            np.maximum(scores, _WORD_BY_WORD * each.mean(axis=0) * each.all(axis=0), out=scores)
        return scores

    @cached_property
    def _index(self) -> "_Index":
        entries = [
            (key, index, share * _WORTH[kind])
            for kind, listed in self._listed.items()
            for term, index in listed
            for key, share in _keys(term_key(term))
            if key
        ]
        return _Index(entries, self._size)


class _Index:
    """Entries of (key, class, worth), as arrays: one letter starts a thousand keys."""

    def __init__(self, entries: Sequence[tuple[str, int, float]], classes: int) -> None:
        self._keys, self._size = sorted({key for key, _, _ in entries}), classes
        place_of = {key: place for place, key in enumerate(self._keys)}
        self._places = np.array([place_of[key] for key, _, _ in entries], np.intp)
        self._classes = np.array([index for _, index, _ in entries], np.intp)
        self._worth = np.array([worth for _, _, worth in entries])
        self._spelt, self._lengths = np.array(self._keys, object), np.array(list(map(len, self._keys)), np.intp)
        self._joined, self._ends = "\n".join(self._keys), np.cumsum(self._lengths + 1)

    def match(self, key: str) -> Scores:
        """Each emoji's best worth among the keys that the query may mean."""
        shares, scores = self._shares(key)[self._places], np.zeros(self._size)
        hits = np.flatnonzero(shares > 0)
        np.maximum.at(scores, self._classes[hits], shares[hits] * self._worth[hits])
        return scores.astype(np.float32)

    def _shares(self, key: str) -> NDArray[np.float64]:
        """For each key, the share of its worth that counts."""
        keys, lengths, bare, shares = self._keys, self._lengths, unaccented(key), np.zeros(len(self._keys))
        for typed, share in {bare: _UNACCENTED, key: 1.0}.items():
            begun = slice(bisect_left(keys, typed), bisect_left(keys, typed + "\U0010ffff"))
            found = np.where(lengths[begun] == len(typed), 1, _PREFIX * (len(typed) / lengths[begun]) ** 0.25)
            np.maximum(shares[begun], share * found, out=shares[begun])
        if not bare.isascii():
            # Scripts without spaces, and Arabic's articles, put words inside others.
            inside = self._ends.searchsorted(list(_places_of(bare, self._joined)), "right")
            shares[inside] = np.maximum(shares[inside], _INSIDE * (len(bare) / lengths[inside]) ** 0.25)
        if len(bare) > 3 and bare not in keys[(at := bisect_left(keys, bare)) : at + 1]:
            from rapidfuzz import process
            from rapidfuzz.distance import OSA

            most = 1 + (len(bare) > 7)
            alike = np.flatnonzero(abs(lengths - len(bare)) <= most)
            some = self._spelt[alike].tolist()
            for near, edits, at in process.extract(bare, some, scorer=OSA.distance, score_cutoff=most, limit=None):
                shares[alike[at]] = max(shares[alike[at]], _TYPO**edits * (1 if near[0] == bare[0] else _TYPO))
        return shares


def _places_of(part: str, text: str) -> Iterator[int]:
    place = -1
    while (place := text.find(part, place + 1)) >= 0:
        yield place


def _keys(key: str) -> Iterator[tuple[str, float]]:
    """The keys that find a term, with the share of its worth that each has."""
    forms = [(key, 1.0)]
    if " " in key:
        forms += [(key.replace(" ", ""), _UNACCENTED), *((word, _ONE_WORD) for word in key.split(" "))]
    yield from forms
    if not key.isascii():
        yield from ((unaccented(form), _UNACCENTED * share) for form, share in forms)


class Keywords:
    """The terms of every language in a model's keywords.zip. A language is read when it is first needed.

    Each LANGUAGE.json in it holds {kind of term: {emoji: terms}}, with the kinds of `_WORTH`.
    """

    def __init__(self, path: Path, class_of: Mapping[str, int]) -> None:
        self._path, self._class_of = path, class_of
        with zipfile.ZipFile(path) as archive:
            self._languages = {name.removesuffix(".json") for name in archive.namelist()}
        self._terms: dict[str, Terms] = {}
        self._names: dict[Terms, dict[str, int]] = {}

    def names(self, locale: str, english: Mapping[str, int]) -> dict[str, int]:
        """Each emoji's class by the `name_key` of its name in English or in the locale's language."""
        terms = self.terms(language_of(locale))
        if terms not in self._names:
            self._names[terms] = {**english, **terms.names()}
        return self._names[terms]

    def terms(self, language: str) -> Terms:
        """Those of a language, or of English if it has none."""
        language = language if language in self._languages else "en"
        if language not in self._terms:
            with zipfile.ZipFile(self._path) as archive:
                self._terms[language] = Terms(json.loads(archive.read(f"{language}.json")), self._class_of)
        return self._terms[language]

    def match(self, query: str, language: str) -> Scores:
        """How well each emoji matches, in `language` or in English: about 1 for an exact name, 0 for not at all."""
        english, local, key = self.terms("en"), self.terms(language), term_key(query[:_LONGEST_QUERY])
        asked_for = [self._class_of.get(plain_form(form) or "") for form in EMOJI.findall(query[:_LONGEST_QUERY])]
        # ":dd" starts a shortcode, but ":-1" and ":-p" are looked up as they stand first.
        code = _SHORTCODE.fullmatch(query.strip())
        if code and (key.endswith(":") or not english.match(key).any()):
            key = term_key(code[1] or code[2])
            asked_for.append(english.shortcodes.get(key))
        scores = local.match(key)
        if local is not english:
            np.maximum(scores, _IN_ENGLISH * english.match(key), out=scores)
        scores[[index for index in asked_for if index is not None]] = _ASKED_FOR
        return scores


def ranked(matches: Scores, chances: Scores | None, usual: Scores, guards: Sequence[Guard]) -> Scores:
    """The scores of a search, from how well each emoji matches and how likely it is.

    Guards spare an emoji only if the whole query is one of its terms.

    Args:
        chances: The model's probabilities after the query; None if it could not read the query.
        usual: Each emoji's probability whatever the text.
    """
    likely = usual if chances is None else usual + chances
    scores = np.asarray(matches * (likely + _LEAST_CHANCE) ** _LIKELY_POWER, np.float32)
    if chances is not None:
        scores += _MEANING_WORTH * chances * (chances >= _LEAST_MEANING + _LEAST_LIFT * usual)
    for guard in guards:
        scores[guard.classes] *= matches[guard.classes] >= _IN_ENGLISH * _WORTH["keyword"] - 1e-3
    return scores
