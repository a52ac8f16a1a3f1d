import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from textling.links.lazy import lazy
from textling.links.patterns.cues import Cues


def test_an_object_is_made_once_and_only_when_used():
    made = []
    word = lazy(lambda: made.append(1) or "word")
    assert not hasattr(word, "__wrapped__") and not made
    assert (word.upper(), word.title(), made) == ("WORD", "Word", [1])


def test_a_message_without_numbers_loads_no_networks():
    script = (
        "import sys, textling; textling.Linkifier().actions('see you soon');"
        "print([name for name in ('numpy', 'onnxruntime', 'phonenumbers', 'linkify_it') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


LISTING = "*code, code word, codes, one time, one time pin*, pin, код, 验证码"
PIECES = ["code", "s", "word", "one", "time", "pin", "код", "验证码", " ", "-"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_a_word_list_matches_the_same_before_and_after_it_is_compiled_whole(text):
    assert Cues(LISTING).spans(text) == Cues(LISTING).spans(text + "." * 2_000)
