import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from textling import Linkifier

LINKIFIER = Linkifier(types=["url", "email", "otp"])
PIECES = [
    *"\\`*_[]()<>&#!|~$-+=:.\"' \t\n1a",
    *("example.com/a_(b)", "https://example.com/?a=1&amp;b='", "kim@example.com", "&amp;", "<b>", "    ", "1. ", "---"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
quick = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def test_html():
    assert LINKIFIER.to_html("<b>see</b> example.com/?a=1&b=2\ncode: 482913") == (
        '&lt;b&gt;see&lt;/b&gt; <a href="https://example.com/?a=1&amp;b=2" rel="nofollow noopener noreferrer">'
        "example.com/?a=1&amp;b=2</a>\ncode: 482913"
    )


@quick
@given(texts)
def test_html_is_the_text_and_anchors(text):
    rest = re.sub(r'<a href="[^"<>]*" rel="[a-z ]*">|</a>', "", LINKIFIER.to_html(text))
    assert "<" not in rest
    assert html.unescape(rest) == text


def test_markdown():
    assert LINKIFIER.to_markdown("# *hi* example.com/a_(b), ok!") == (
        r"\# \*hi\* [example.com/a\_(b)](https://example.com/a_\(b\)), ok\!"
    )


@quick
@given(texts)
def test_markdown_renders_as_the_text_and_its_links(text):
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(LINKIFIER.to_markdown(text))
    links = LINKIFIER.find(text)
    assert set(re.findall(r"<(\w+)", rendered)) <= {"p", "a", "br", *("code" for link in links if link.warning)}
    assert rendered.count("<a ") == sum(link.uri is not None for link in links)
    assert html.unescape(re.sub("<[^>]*>", "", rendered)).split() == text.split()


@pytest.mark.parametrize("gap", ["\n\n", "\n \n", "\r\n\r\n"])
def test_a_blank_line_does_not_break_a_markdown_link(gap):
    linkifier = Linkifier(types=[])
    linkifier.register("pair", r"a\s+b", uri="https://example.com")
    assert MarkdownIt("commonmark").render(linkifier.to_markdown(f"a{gap}b")).count("<a ") == 1


def test_terminal_text_keeps_no_control_character_of_its_own():
    shown = LINKIFIER.to_terminal("\x1b[2J\x9b\x07\rsee example.com/é\x1b]8;;x\n")
    assert shown == (
        "�[2J���see \x1b]8;;https://example.com/%C3%A9\x1b\\\x1b[4mexample.com/é\x1b[24m\x1b]8;;\x1b\\�]8;;x\n"
    )


@pytest.mark.parametrize("text", ["https://bank.example@other.example", "\u202emoc.example.com", "help@pаypal.com"])
def test_a_deceptive_link_is_never_anchored(text):
    assert LINKIFIER.find(text)[0].warning
    assert LINKIFIER.to_html(text) == text
    assert "\x1b]8" not in LINKIFIER.to_terminal(text)
    assert LINKIFIER.to_markdown(text).endswith(f"`{LINKIFIER.find(text)[0].text}`")
