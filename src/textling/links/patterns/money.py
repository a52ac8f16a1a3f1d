"""Amounts of money: a number with a currency's sign before it, or with its sign or name after it.

"US$ 1.5m", "12,50 €", "three dollars and fifty cents" and "3万円" are all read as tokens of `data/money.toml`.
"""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

from textling.links.lazy import regex
from textling.links.link import Context, Link
from textling.links.patterns.cues import Message, entries, fold, read_table
from textling.links.patterns.hosts import MARKS
from textling.links.patterns.numerals import NUMERAL, add_up, is_scale, read_digits
from textling.links.sieve import is_plain, plain_words
from textling.text.scripts import UNSPACED

_Meaning = TypeVar("_Meaning")

_TOKEN = regex(rf"{NUMERAL}|(?:[^\W\d_{UNSPACED}]|[{MARKS}])+|[^ ]")
_LINKING_WORDS = ("de", "d", "di", "of")
_GLUED_BEFORE = regex(r"(?:[a-z_#@/=\\]|\d[:/.,])\Z")
_GLUED_AFTER = regex(r"[a-z_@%]|[:/]\d")
_UNSPACED = regex(f"[{UNSPACED}]")
_ACCENTED = frozenset({"d", "do"})  # Vietnamese đ, đô and đô mỹ are known by their accents alone.
_MOST_TOKENS = 16
_BEYOND_DOUBT = 10_000


class _Currency(NamedTuple):
    codes: tuple[str, ...]
    """The currencies that go by this name."""
    leads: bool
    """Whether it may stand before the amount."""
    doubtful: bool
    worth: Decimal
    """In the main unit: 0.01 for a cent."""


class _Phrases(Generic[_Meaning]):
    """Phrases and their meanings."""

    def __init__(self, meanings: dict[str, _Meaning]) -> None:
        self.meanings = {tuple(_TOKEN.findall(phrase)): meaning for phrase, meaning in meanings.items()}
        self._longest: dict[str, int] = {}
        for phrase in sorted(self.meanings, key=len):
            self._longest[phrase[0]] = len(phrase)

    def at(self, words: list[str], index: int) -> tuple[_Meaning, int] | None:
        """The meaning of the longest phrase that starts at a token, and the token after it."""
        for length in range(self._longest.get(words[index], 0), 0, -1):
            if (meaning := self.meanings.get(phrase := tuple(words[index : index + length]))) is not None:
                return meaning, index + len(phrase)
        return None


class _Lexicon:
    """The words of one language and of English, with those of the others that could mean nothing else."""

    def __init__(self, language: str) -> None:
        shared = read_table("money")
        languages: dict[str, dict[str, Any]] = shared["languages"]
        own = [languages[name] for name in dict.fromkeys(["en", language]) if name in languages]
        doubtful = frozenset(entries(shared["doubtful"]))
        numbers: dict[str, int] = {}
        currencies = {code.lower(): _Currency((code,), True, False, Decimal(1)) for code in shared["codes"].split()}
        for table in [shared, *languages.values(), *own]:
            is_own = any(table is mine for mine in own)
            for word, value in _number_words(table):
                if is_own or word > "ɐ" or (len(word) >= 5 and value >= 1000 and is_scale(value)):
                    numbers[word] = value
            endings = ["", *entries(table.get("endings", "") * is_own)]
            for kind, worth in (("signs", "1"), ("names", "1"), ("hundredths", "0.01"), ("tenths", "0.1")):
                for codes, listing in table.get(kind, {}).items() if is_own or worth == "1" else ():
                    currency = _Currency(tuple(codes.split()), kind == "signs", False, Decimal(worth))
                    currencies |= {name + ending: currency for name, ending in product(entries(listing), endings)}
        self.currencies = _Phrases({name: one._replace(doubtful=name in doubtful) for name, one in currencies.items()})
        self.numbers = _Phrases(numbers)
        self.suffixes: dict[str, int] = shared["suffixes"]
        self.joiners = frozenset(word for table in own for word in entries(table.get("and", ""))) | {"-"}
        self.decimal_mark: str = own[-1].get("decimal_mark", ",")
        # "siebenhundert" is sieben, hundert.
        compounds = sorted([*numbers, *self.joiners], key=len, reverse=True) if own[-1].get("compounds") else []
        self.piece = re.compile("|".join(map(re.escape, compounds))) if compounds else None
        # A text needs one of these tokens to be worth reading. A weak one, such as "p" or "try", must touch digits.
        self.clues = frozenset(map(_clue, self.currencies.meanings)) | {"k", "grand"}
        self.ascii_clues = frozenset(clue.encode() for clue in self.clues - _ACCENTED - {"my"} if clue.isascii())
        self.weak_clues = frozenset(word.encode() for word in doubtful | {"k", "s"} if len(word) <= 3)
        self.known = {
            word for phrases in (self.currencies, self.numbers) for phrase in phrases.meanings for word in phrase
        }
        self.known |= {*self.joiners, *self.suffixes, *_LINKING_WORDS}


def _clue(phrase: tuple[str, ...]) -> str:
    return max(reversed(phrase), key=lambda token: (token == "$", len(token), token.isalpha()))


_lexicon = lru_cache(maxsize=32)(_Lexicon)


def _number_words(table: dict[str, Any]) -> Iterator[tuple[str, int]]:
    for kind, step in (("ones", 1), ("tens", 10), ("hundreds", 100)):
        for place, forms in enumerate(entries(table.get(kind, "")), 1):
            yield from ((form, place * step) for form in forms.split("/") if form != "-")
    for value, listing in table.get("numbers", {}).items():
        yield from ((word, int(float(value))) for word in entries(listing))


def find_money(text: str, context: Context) -> Iterable[Link]:
    """The amounts in a text. The value is "12.50 EUR", or "12.50" where neither text nor region gives the currency."""
    lexicon = _lexicon(context.language)
    return _Reader(text, lexicon, context).links() if _may_hold_money(text, lexicon) else ()


def _may_hold_money(text: str, lexicon: _Lexicon) -> bool:
    plain = plain_words(text)
    clues = lexicon.ascii_clues.intersection(plain.replace(b"0", b" ").split())
    if "$" in text or (clues and (not clues <= lexicon.weak_clues or _touches_digits(plain, clues))):
        return True
    return not is_plain(text) and not lexicon.clues.isdisjoint(_TOKEN.findall(fold(text)))


def _touches_digits(plain: bytes, words: frozenset[bytes]) -> bool:
    padded = b" " + plain.replace(b" 0", b"0").replace(b" 0", b"0").replace(b"0 ", b"0") + b" "
    return ord("0") in plain and any(b"0%b " % word in padded or b"%b0" % word in padded for word in words)


class _Reader(Message):
    """Reads the tokens around each clue. Its methods take and give indices of tokens."""

    def __init__(self, text: str, lexicon: _Lexicon, context: Context) -> None:
        super().__init__(text, "money")
        self.lexicon, self.context = lexicon, context
        self.tokens = list(_TOKEN.finditer(self.folded))
        self.words = [*(token[0] for token in self.tokens), "", ""]

    def links(self) -> Iterator[Link]:
        index = 0
        for clue in [place for place, word in enumerate(self.words) if word in self.lexicon.clues]:
            earliest, index = max(index, clue - _MOST_TOKENS), max(index, clue)
            while index > earliest and self._may_belong(self.words[index - 1]):
                index -= 1
            while index <= clue:
                link, index = self._money(index)
                if link:
                    yield link

    def _may_belong(self, word: str) -> bool:
        return word in self.lexicon.known or word[0].isdecimal() or word == "'" or self.lexicon.piece is not None

    def _money(self, first: int) -> tuple[Link | None, int]:
        """The amount that starts at a token, if any, and the token to go on from."""
        sign, index = self.lexicon.currencies.at(self.words, first) or (None, first)
        if sign and not (sign.leads and self.words[index][:1].isdecimal() and self._is_one_sign(first, index)):
            sign, index = None, first
        amount, stop = self._number(index, sign)
        if amount is None or _GLUED_BEFORE.search(self.folded, max(self._start(first) - 2, 0), self._start(first)):
            return None, first + 1 if sign else max(stop, first + 1)
        name, end = self._name(stop, sign)
        currency = name or sign
        if currency is None:
            return (self._link(first, stop, amount, ()) if self._is_bare_price(first, stop) else None), stop
        if not self._is_believable(currency, amount, first, end, leads=name is None):
            return None, stop
        if name and name.worth == 1:
            amount, end = self._with_change(amount, end)
        return self._link(first, end, amount if currency.worth == 1 else amount * currency.worth, currency.codes), end

    def _is_one_sign(self, first: int, stop: int) -> bool:
        """Tell "US $5" and "A$5" from "give us $5", "a $5 bill" and "it's$5"."""
        if stop - first == 1 or self.words[stop - 1] != "$":
            return True
        letters = self.text[self._start(first) : self.tokens[first].end()]
        return self.words[first - 1] != "'" and (self._is_glued(stop - 1) or (len(letters) > 1 and letters.isupper()))

    def _is_bare_price(self, first: int, stop: int) -> bool:
        """Tell "they offered 85k" from "paid to run a 5k"."""
        if stop - first < 2 or self.words[stop - 1] not in ("k", "grand") or self.words[first - 1] in ("a", "the"):
            return False
        start, end = self._start(first), self.tokens[stop - 1].end()
        return self.says("prices", (start - 25, start)) or self.starts_at("rates", end)

    def _number(self, first: int, sign: _Currency | None = None) -> tuple[Decimal | None, int]:
        """The longest number that starts at a token, and the token after it."""
        parts: list[tuple[Decimal, bool]] = []
        best: tuple[Decimal | None, int] = None, first
        index = first
        while index - first < _MOST_TOKENS:
            if parts and self.words[index] in self.lexicon.joiners and not self.words[index - 1].isdecimal():
                index += 1
            more, after = self._parts(index, sign)
            if more and not self._may_follow(parts, more[0], first, index):
                break
            if not more or (amount := add_up(parts := parts + more)) is None:
                break
            best = amount, (index := after)
        return best

    def _may_follow(
        self, parts: list[tuple[Decimal, bool]], part: tuple[Decimal, bool], first: int, index: int
    ) -> bool:
        word, (value, scales) = self.words[index], part
        if not parts:  # "millions of dollars" and "a few hundred bucks" are no amounts; "mil pesos" is.
            return word == "a" or not (scales and (value >= 1_000_000 or word in ("hundred", "thousand", "grand")))
        if scales or not (word[0].isdecimal() or self.words[first][0].isdecimal()):
            return word != "a"
        # Digits go on after a scale only in Chinese, Japanese and Korean: 1억 5천만.
        return parts[-1][1] and _UNSPACED.match(self.words[index - 1]) is not None

    def _parts(self, index: int, sign: _Currency | None) -> tuple[list[tuple[Decimal, bool]], int]:
        lexicon, word = self.lexicon, self.words[index]
        if word[:1].isdecimal():
            scale = lexicon.numbers.at(self.words, index + 1)
            # Three decimals are rare, but for "1.250 million" and the price of petrol.
            is_exact = (scale and scale[0] > 1000) or (sign and "USD" in sign.codes and self.context.language == "en")
            value = read_digits(word, lexicon.decimal_mark if is_exact else None)
            return ([] if value is None else [(value, False)]), index + 1
        # "$5m" is five million, and "$5 m" may be a month's rent.
        is_suffix = word in lexicon.suffixes and self.words[index - 1][-1:].isdecimal()
        if is_suffix and (self._is_glued(index) or len(word) > 1 or (word == "k" and not sign)):
            return [(Decimal(lexicon.suffixes[word]), True)], index + 1
        found = lexicon.numbers.at(self.words, index)
        values, after = ([found[0]], found[1]) if found else ([], index + 1)
        if not found and lexicon.piece and "".join(pieces := lexicon.piece.findall(word)) == word:
            values = [lexicon.numbers.meanings[piece,] for piece in pieces if piece not in lexicon.joiners]
        return [(Decimal(value), is_scale(value) or (value == 10 and word >= "\u3000")) for value in values], after

    def _name(self, index: int, sign: _Currency | None) -> tuple[_Currency | None, int]:
        """The currency after an amount. After a sign, it counts if it says the same or more, as in "$5 CAD"."""
        skips = self.words[index] == "-" or (self.words[index] in _LINKING_WORDS and self.words[index - 1] > "a")
        start = index + skips + (skips and self.words[index + 1] == "'")
        name, end = self.lexicon.currencies.at(self.words, start) or (None, index)
        if name is None or (sign and (name.worth != 1 or not set(name.codes) & set(sign.codes))):
            return None, index
        # The sign in "2 $5 bills" and "$5-$9" is the next number's, but that in "2 € 5 €" and "5€50" is not.
        is_before_number = name.leads and self.words[end][:1].isdecimal() and (skips or not self._is_glued(start))
        if is_before_number and (self._is_glued(end) or not self.lexicon.currencies.at(self.words, end + 1)):
            return None, index
        return name, end

    def _with_change(self, amount: Decimal, end: int) -> tuple[Decimal, int]:
        """Adds the rest of "3 dollars and 50 cents", "5€50" or "50元6角3分"."""
        while True:
            change, stop = self._number(end + (self.words[end] in self.lexicon.joiners - {"-"}))
            if change is None or change >= 100 or change % 1:
                return amount, end
            unit, after = self.lexicon.currencies.at(self.words, stop) or (None, stop)
            if unit and unit.worth < 1:
                amount, end = amount + change * unit.worth, after
            elif change >= 10 and not amount % 1 and self.words[stop] in ("", ".", ",", "!", "?", "\n"):
                return amount + change * Decimal("0.01"), stop
            elif change < 10 and self.words[end - 1] in "块塊" and not self.words[stop].isalpha():
                return amount + change * Decimal("0.1"), stop
            else:
                return amount, end

    def _is_believable(self, currency: _Currency, amount: Decimal, first: int, end: int, *, leads: bool) -> bool:
        """Tell money from "my two cents", "lost 10 pounds", "try 5" and "三块蛋糕"."""
        start, stop = self._start(first), self.tokens[end - 1].end()
        in_digits, last = leads or self.words[first][0].isdecimal(), self.words[end - 1]
        if currency.worth < 1:
            return in_digits and amount < 100 and (not currency.doubtful or (self._is_home(currency) and last == "p"))
        if not currency.doubtful:
            needs_accents = last in _ACCENTED or self.words[end - 2 : end] == ["do", "my"]
            return not needs_accents or not self.text[start:stop].isascii()
        if self.starts_at("counted", stop) or self.mentions("weights", (start, stop), 25):
            return False
        code = self.text[start : start + 3] if leads else self.text[stop - 3 : stop]
        if code.upper() in currency.codes and (code.isupper() != leads):
            return not leads
        if not in_digits and last == "원" and (amount < 100 or self.folded[start - 1 : start].isalpha()):
            return False
        is_large = amount >= _BEYOND_DOUBT and not (leads and len(self.words[first]) == 1)
        return is_large or self._is_home(currency) or last >= "\u3000" or self.mentions("prices", (start, stop), 25)

    def _is_home(self, currency: _Currency) -> bool:
        return any(code[:2] == self.context.region for code in currency.codes)

    def _is_glued(self, index: int) -> bool:
        return self.tokens[index - 1].end() == self._start(index)

    def _start(self, index: int) -> int:
        return self.tokens[index].start()

    def _link(self, first: int, stop: int, amount: Decimal, codes: tuple[str, ...]) -> Link | None:
        start, end = self._start(first), self.tokens[stop - 1].end()
        if _GLUED_AFTER.match(self.folded, end) or self.starts_at("not_money", end):
            return None
        # A currency's code starts with its country's.
        code = codes if len(codes) == 1 else [code for code in codes if code[:2] == self.context.region]
        has_cents = amount % 1 or re.search(r"[.,]00\b", self.folded[start:end])
        places = max(2, -int(amount.normalize().as_tuple().exponent)) if has_cents else 0
        return Link(start, end, self.text[start:end], "money", 0.95, " ".join([f"{amount:.{places}f}", *code]))
