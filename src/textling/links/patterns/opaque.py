"""Ids, and URIs that are not linked. What looks like a link inside one is only a part of it, and leads elsewhere."""

import re

from textling.links.lazy import regex
from textling.links.patterns.cues import Span

_REST = r"""[^\s<>"`\u3001\u3002\uff0c]"""
_OPAQUE = regex(
    rf"""
    # Matrix: @ana:example.org, #room:example.org
      (?<![\w/])[@#!][\w.=+-]{{1,255}}+:(?!www\.)(?:[\w-]{{1,63}}+\.){{1,20}}+[a-z]{{2,63}}+(?![@/])
    # Any scheme with slashes but those that are linked.
    | (?<![a-z0-9+.-])[a-z][a-z0-9+.-]{{0,30}}+(?<!http)(?<!https)(?<!ftp)(?<!ftps)://{_REST}*
    # Schemes without slashes. Before a web address such a word is a label, as in "Spotify:https://…".
    | (?<![\w.-])(?:xmpp|matrix|geo|sips?|acct|magnet|urn|did|spotify|skype|facetime|bitcoin|ethereum|intent|webcal)
      :(?!https?://|www\.){_REST}+
    | (?<![\w.-])(?:(?:javascript|vbscript|blob|view-source|jar):|data:\w{{0,20}}[/,]){_REST}+
    # The label of Slack's <address|label>.
    | <(?:https?|mailto):[^\s<>|]{{1,10000}}+(?P<label>\|[^<>\n]{{0,500}}+)>
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What stands at a colon in each of them; "at 7:30" and "note: …" need no closer look.
_HINT = regex(r":(?:(?<=[^\W\d]:)(?!//)\S|[^\W\d]|(?<!http:)(?<!https:)//)|\|")


def opaque_spans(text: str) -> list[Span]:
    """Where they stand, in order."""
    if ":" not in text or not _HINT.search(text):
        return []
    return [match.span(match.lastgroup or 0) for match in _OPAQUE.finditer(text)]
