"""A message with its links as HTML, Markdown or terminal text. Whatever the message holds, it stays text.

The functions take ordered links with code point offsets, whose URIs are already checked and percent-encoded.
"""

import html
import re
from collections.abc import Iterable, Iterator

from textling.links.lazy import regex
from textling.links.link import Link
from textling.text.controls import printable

_MARKDOWN_SYNTAX = regex(
    r"""[\\`*_\[\]<>|~$] | &(?=\#|\w{1,32};) | !(?=\Z) | :(?=//) | @(?<=\w@) | \.(?<=[wW]{3}\.)
    | (?<![^\n])(?:[#+=:\ \t-]|[0-9]{1,9}[.)])  # what starts a heading, list or code block""",
    re.VERBOSE,
)
_BLANK_LINES = regex(r"\n{2,}")
_MARKDOWN_IN_URI = regex(r"[()]|&(?=#|\w{1,32};)")


def to_html(text: str, links: Iterable[Link]) -> str:
    """The escaped text, with an `<a>` around each link that has a URI."""
    return "".join(
        f'<a href="{html.escape(link.uri)}" rel="nofollow noopener noreferrer">{html.escape(text[start:end])}</a>'
        if link and link.uri
        else html.escape(text[start:end])
        for start, end, link in _pieces(text, links)
    )


def to_markdown(text: str, links: Iterable[Link]) -> str:
    """The escaped text as CommonMark. A link with a warning becomes code, which no renderer links on its own."""
    text, pieces = printable(text), []
    for start, end, link in _pieces(text, links):
        if link and link.warning:
            pieces.append(_code_span(text[start:end]))
        elif link and link.uri:
            uri = _MARKDOWN_IN_URI.sub(r"\\\g<0>", link.uri)
            # A blank line would end the paragraph, and the link with it.
            label = _BLANK_LINES.sub(lambda blank: blank[0].replace("\n", "&#10;"), _escape_markdown(text, start, end))
            pieces.append(f"[{label}]({uri})")
        else:
            pieces.append(_escape_markdown(text, start, end))
    return "".join(pieces)


def to_terminal(text: str, links: Iterable[Link]) -> str:
    """The text without control characters, each link underlined and, if it has a URI, an OSC 8 hyperlink."""
    text, pieces = printable(text), []
    for start, end, link in _pieces(text, links):
        piece = text[start:end]
        if link and link.uri:
            piece = f"\x1b]8;;{link.uri}\x1b\\\x1b[4m{piece}\x1b[24m\x1b]8;;\x1b\\"
        elif link:
            piece = f"\x1b[9m{piece}\x1b[29m" if link.warning else f"\x1b[4m{piece}\x1b[24m"
        pieces.append(piece)
    return "".join(pieces)


def _pieces(text: str, links: Iterable[Link]) -> Iterator[tuple[int, int, Link | None]]:
    position = 0
    for link in links:
        yield position, link.start, None
        yield link.start, link.end, link
        position = link.end
    yield position, len(text), None


def _escape_markdown(text: str, start: int, end: int) -> str:
    """Escape a part of the text. It is searched in place, since some syntax counts only at the start of a line."""
    pieces, position = [], start
    for syntax in _MARKDOWN_SYNTAX.finditer(text, start, end):
        last = syntax.end() - 1
        pieces += [text[position:last], f"&#{ord(text[last])};" if text[last].isspace() else f"\\{text[last]}"]
        position = syntax.end()
    return "".join(pieces) + text[position:end]


def _code_span(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{' '.join(text.splitlines())}{padding}{fence}"
