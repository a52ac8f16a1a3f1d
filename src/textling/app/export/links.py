"""The porting contract of a links model."""

from datetime import datetime
from pathlib import Path
from typing import Any

import textling.links
from textling.app.export.port import Port, listed
from textling.links import Linkifier
from textling.links.link import Context
from textling.links.network import SpanModel, candidates, characters, tokens
from textling.links.network.model import SPAN_GRAPH, TOKEN_GRAPH
from textling.runtime.folder import ModelFolder
from textling.text.locales import parse_locale

_NOW = datetime(2026, 3, 11, 9, 30)
_MESSAGES = (
    ("en-US", "Meet at 350 Fifth Avenue, New York, NY 10118 tomorrow at 7pm"),
    ("en-US", "😀 call (415) 555-0132today or write to ana@example.com"),
    ("en-US", "Order 48213 came to $19.99, see example.com/orders."),
    ("en-US", "Your verification code is 482913"),
    ("en-US", "UPS parcel 1Z999AA10123456784 comes on 04/05/2026"),
    ("en-GB", "Flight BA 117 is on 04/05/2026.\nRing 020 7946 0958"),
    ("de-DE", "Überweise an DE89 3704 0044 0532 0130 00, Hauptstraße 5, 10115 Berlin"),
    ("fr-FR", "Appelle le 01 99 00 12 34 vendredi à 18h"),
    ("ja-JP", "東京都千代田区丸の内１－９－１で明日、電話は03-1234-5678"),
    ("ko-KR", "서울 중구 세종대로 110"),
    ("th-TH", "โทร 02 123 4567 เมื่อถึงแล้ว"),
    ("ar-EG", "اتصل \u200f٠١٠٠١٢٣٤٥٦٧"),
    ("en-US", "You may find nothing here"),
    ("en-US", ""),
)
_KINDS = "SPACE BREAK SYMBOL DIGIT LOWER UPPER CASELESS ARABIC HAN HIRAGANA KATAKANA HANGUL THAI THAI_LEAD MARK"
# Nothing but private use and tags lies beyond.
_DESCRIBED = range(0x32400)


def describe(model: ModelFolder) -> Port:
    """An output has what the graphs alone find, and what the user sees with all the rules."""
    linkifier, network, token_graph = Linkifier(model.path), SpanModel(model.path), model.session(TOKEN_GRAPH)
    shape = model.settings["network"]
    package = Path(textling.links.__file__).parent
    rules = tuple(sorted(path for path in package.rglob("*") if path.suffix in (".toml", ".tsv", ".json")))
    port = Port(_specification(), [], [], [], rules)
    for locale, text in _MESSAGES:
        found = tokens.tokenize([text], shape["buckets"], tuple(shape["dilations"]))
        inputs = found.inputs()
        vectors, states, edges = token_graph.run(inputs)
        firsts, lasts = (side.nonzero()[0].tolist() for side in edges.T[:2] > model.settings["edge_threshold"])
        spans = candidates.candidates(found, candidates.pair_up(found, firsts, lasts), model.settings["needs_digit"])
        span_inputs = candidates.span_inputs(found, spans)
        port.runs.append((TOKEN_GRAPH, inputs))
        if spans:
            port.runs.append((SPAN_GRAPH, {"vectors": vectors, "states": states, **span_inputs}))
        bounds = zip(found.starts[1:].tolist(), found.ends[1:].tolist(), strict=True)
        port.features.append(
            {
                "text": text,
                "tokens": [[start - found.origins[1], end - found.origins[1]] for start, end in bounds],
                TOKEN_GRAPH: listed(inputs),
                SPAN_GRAPH: listed(span_inputs),
            }
        )
        port.outputs.append(
            {
                "text": text,
                "locale": locale,
                "now": _NOW.isoformat(),
                "network": [link.to_dict() for link in network.find(text, Context(*parse_locale(locale), _NOW))],
                "links": [link.to_dict() for link in linkifier.find(text, locale=locale, now=_NOW)],
            }
        )
    return port


def _specification() -> dict[str, Any]:
    # The tables come from the tokenizer itself, so that they cannot drift from it.
    kinds, plain = (column.tolist() for column in characters.describe("".join(map(chr, _DESCRIBED))))
    return {
        "kinds": {name: getattr(characters, name) for name in _KINDS.split()},
        "kind_from": [[code, kinds[code]] for code in _DESCRIBED if not code or kinds[code] != kinds[code - 1]],
        "plain": [[code, plain[code]] for code in _DESCRIBED if plain[code] != code],
        "opens": characters.OPENS.reshape(characters.KINDS, -1).tolist(),
        "closes": characters.CLOSES.reshape(characters.KINDS, -1).tolist(),
        "ngrams_ending": tokens.NGRAMS.sum(axis=1).reshape(characters.KINDS, -1).tolist(),
        # JavaScript's numbers cannot hold these.
        "multipliers": [hex(multiplier) for multiplier in tokens.MULTIPLIERS.tolist()],
        "max_words": candidates.MAX_WORDS,
        "max_tokens": candidates.MAX_TOKENS,
        "max_characters": candidates.MAX_CHARACTERS,
        "max_digits": candidates.MAX_DIGITS,
    }
