"""The porting contract of an emoji model."""

import re
from typing import Any

import numpy as np

from textling.app.export.port import Port
from textling.emoji import EmojiSuggester
from textling.emoji.guards import read_rules
from textling.emoji.vocabulary import BUCKETS, FIRST_WORD, START, Vocabulary
from textling.emoji.words import READ_CHARACTERS, WORD_PATTERN, split_words
from textling.runtime.folder import ModelFolder

_TEXTS = (
    *("", "   ", "!!!", "pizza tonight?", "Happy birthday, Ana!", "I passed my driving test", "good night"),
    *("Don't be LATE :) 👍🏽", "I’m so tired, it’s been a week…", "we'll see <3 ^_^ :-P", "£20 & 15% off #sale"),
    *("sooooo goooood", "yesss pleeease", "two burritos", "happy birthd", "happy birthd ", "happy brithday!"),
    *("the wether is beutiful.", "chocolaate and coffww.", "#happybirthday #summervacation", "xqzvk 1234567 ĳžß"),
    *("@ana see https://example.com/pizza?x=1 first", "ＰＩＺＺＡ ① ﬁre", "Feliz cumpleaños ¡qué día!", "cafe\u0301"),
    *("今日はピザ", "สวัสดี", "ΟΔΟΣ İstanbul", "مرحبا \u200fשלום", "नमस्ते", "𝐡𝐞𝐥𝐥𝐨 𠮷𠮷𠮷", "a\0b"),
    *("👩‍👩‍👧 ❤️ 🇫🇷 1️⃣", "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f", "line one\r\nline two"),
    *("she didn't wake up this morning", "so sorry for your loss", "I died laughing"),
    *(
        "ya llegué a casa",
        "se murio mi abuela",
        "będziemy na pogrzebach",
        "yaar bahut maza aaya",
        "너무 웃기잖아요ㅋㅋㅋ",
    ),
    *(
        "お誕生日おめでとう",
        "我们去吃火锅吧",
        "дякую за допомогу",
        "الله يرحمه",
        "chúc ngủ ngon",
        "isäni kuoli eilen",
        "ha" * 20,
    ),
    "we walked to the park and back " * 10 + "then had ice cream",
    "funeral " + "😀" * (READ_CHARACTERS - 10) + " x",
    "funeral " + "😀" * READ_CHARACTERS,
)
_WITH_OPTIONS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("well done, thumbs up", {"skin_tone": "medium-dark"}),
    ("melting in this heat", {"max_version": 12}),
    ("let's shake hands", {"skin_tone": "dark", "max_version": 13.1}),
    ("pizza tonight?", {"k": 3}),
    ("pizza tonight?", {"min_score": 0.05}),
    ("we'd just painted the room", {"context": ["we lost the baby"]}),
    ("", {"context": ["is it terminal?", " ", "so they say", "oh no"]}),
    ("oh", {"context": ["I failed my exam", "what happened", "I ran out of time"]}),
    ("ok", {"context": ["my dog died lol", "haha sorry"]}),
    ("hahaha", {"context": ["se murió mi abuela"]}),
    ("she's fine?", {"context": ["mum is in intensive care"]}),
    ("wow", {"context": ["dad has cancer", "false alarm, it's not cancer!"]}),
    (
        "nice",
        {"context": ["the funeral is on monday", *["shall we order the blue one or the green one for the hall"] * 2]},
    ),
)
_NAMES = 6
_LETTER, _WORD_CHARACTER = r"[\p{L}\p{Nl}\p{No}]", r"[\p{L}\p{N}_]"


def describe(model: ModelFolder) -> Port:
    """The reference inputs include this model's own names and guard rules."""
    suggester = EmojiSuggester(model.path, prepare=False)
    vocabulary = Vocabulary.of(model)
    labels = model.json("labels.json")["emoji"]
    texts = [*_TEXTS, *(f"{label[1].title()}!" for label in labels[:: max(1, len(labels) // _NAMES)])]
    with_options = list(_WITH_OPTIONS)
    for rule in (rules := read_rules(model)):
        examples = [*rule["phrases"][-1:], *(stem + "en" for stem in rule["stems"][-1:]), *rule["idioms"][:1]]
        lures = [label[1] for label in labels if label[0] in rule["blocked"][:1]]
        if rule["lifts"]:
            with_options += [("ok", {"context": ["dad's funeral", example]}) for example in examples]
        else:
            texts += [" ".join([example, *lures]) for example in examples]

    port = Port(_specification(model), [], [], [], rewritten=(("guards.json", rules),))
    for text, options in [*((text, {}) for text in texts), *with_options]:
        words = split_words(text)
        ids, mended, unread = vocabulary.encode(words, unfinished=text[-1:].isalpha())
        port.features.append({"text": text, "words": words, "mended": mended, "ids": ids, "unread": unread})
        port.runs.append(("model.onnx", {"ids": np.array([ids], np.int64)}))
        found = suggester.explain(text, **options)
        suggestions = [suggestion.to_dict() for suggestion in found.suggestions]
        port.outputs.append({"text": text, "options": options, "guards": found.guards, "suggestions": suggestions})
    return port


def _specification(model: ModelFolder) -> dict[str, Any]:
    return {
        "read_characters": READ_CHARACTERS,
        "word_pattern": _portable(WORD_PATTERN),
        "length": model.settings["length"],
        "start_id": START,
        "buckets": BUCKETS,
        "first_word_id": FIRST_WORD,
    }


def _portable(pattern: str) -> str:
    r"""`pattern` with Unicode properties for Python's \w, \d and \b, which elsewhere may mean ASCII alone."""
    pattern = re.sub(r"\[\^\\W\\d_([^\]]+)\]", lambda but: f"(?:(?![{but[1]}]){_LETTER})", pattern)
    pattern = pattern.replace(r"[^\W\d_]", _LETTER).replace(r"\b", r"(?!\w)")
    return pattern.replace(r"\w", _WORD_CHARACTER).replace(r"\d", r"\p{Nd}")
