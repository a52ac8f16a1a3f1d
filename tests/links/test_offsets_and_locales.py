import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import TextlingError
from textling.text.locales import parse_locale
from textling.text.offsets import Utf16Offsets


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.sampled_from("a東😀𝒳\ud83d\u200d"), max_size=12))
def test_offsets_agree_with_the_codec(text):
    offsets = Utf16Offsets(text)
    for point in range(len(text) + 1):
        unit = len(text[:point].encode("utf-16-le", "surrogatepass")) // 2
        assert (offsets.from_code_point(point), offsets.to_code_point(unit)) == (unit, point)
    assert offsets.length == unit


def test_an_offset_inside_a_character_moves_to_its_start():
    assert Utf16Offsets("a😀b").to_code_point(2) == 1


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("de", ("de", "DE")),
        ("ko-CN", ("ko", "CN")),
        ("EN_gb.UTF-8", ("en", "GB")),
        ("en-UK", ("en", "GB")),
        ("de_AT@euro", ("de", "AT")),
        ("zh-Hant", ("zh", "TW")),
        ("zh-Hans-SG-u-nu-hanidec", ("zh", "SG")),
        ("es-419", ("es", "MX")),
        ("iw", ("he", "IL")),
        ("eo", ("eo", None)),
        ("C.UTF-8", ("en", "US")),
    ],
)
def test_tags(tag, expected):
    assert parse_locale(tag) == expected


@pytest.mark.parametrize("tag", ["", "german", "en US", 7])
def test_what_is_no_tag_is_refused(tag):
    with pytest.raises(TextlingError, match="not a language tag"):
        parse_locale(tag)


@pytest.mark.parametrize(("value", "expected"), [("fr_CA.UTF-8", ("fr", "CA")), ("nonsense!", ("en", "US"))])
def test_the_systems_locale(monkeypatch, value, expected):
    monkeypatch.setenv("LC_ALL", value)
    assert parse_locale() == expected
