"""Splits the end of a message into the words that the emoji model and its guards read."""

import re
import unicodedata
from itertools import filterfalse

from textling.text.emoji_forms import EMOJI_PATTERN, fold
from textling.text.scripts import HAN, KANA, SOUTHEAST_ASIAN

READ_CHARACTERS = 1000

# In these scripts each character is a word. Korean has spaces.
_UNSPACED = SOUTHEAST_ASIAN + KANA + HAN
# Vowel signs and accents are not letters to `re`.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
WORD_PATTERN = "|".join(
    [
        r"[a-z]+(?![^\W\d_])",
        r"[!?]{1,2}|\.{1,2}|,",
        r"'(?:s|m|re|ve|ll|d)\b",
        r"[:;=]['-]?[)(]|[:;=]-?[dp/|*o3](?!\w)|</?3|\^_?\^|-_-",
        EMOJI_PATTERN,
        r"\d+",
        f"[{_UNSPACED}]",
        rf"(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+",
        r"[#$%&*+£€¿¡]",
    ]
)
# Taking the space with the word saves trying every alternative on it, and a plain word needs the least looking.
_WORD = re.compile(f" ?+([a-z]++(?![^ ])|{WORD_PATTERN})")
_HANDLE_OR_URL = re.compile(r"@\w+|https?://\S+")
_NOT_IN_A_NAME = frozenset(["!", "!!", "?", "??", ".", "..", ",", "&"])


def split_words(text: str) -> list[str]:
    """Lower-case words, emoticons, folded emoji and telling punctuation.

    >>> split_words("Don't be LATE :) 👍🏽")
    ['dont', 'be', 'late', ':)', '👍']
    """
    text = text[-READ_CHARACTERS:]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", fold(text)).replace("’", "'")
    text = text.lower().replace("n't", "nt")
    if "@" in text or "://" in text:
        text = _HANDLE_OR_URL.sub(" ", text)
    return _WORD.findall(text)


def name_key(words: list[str]) -> str:
    """The form in which a message is compared with emoji names."""
    return " ".join(filterfalse(_NOT_IN_A_NAME.__contains__, words))
