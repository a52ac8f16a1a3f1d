"""What a phone number dials.

The networks say roughly where a number stands. These rules say where it ends and whom it reaches, whatever the model.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from textling.links.link import Link

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

_FEWEST_DIGITS, _MOST_DIGITS = 6, 19  # E.164 allows 15, after a prefix for calling abroad.
_REACH = 40

_JOINT = r"[ \xa0\u202f()（）./+＋ーｰ－\u2010-\u2015-]"
_NUMBER = re.compile(r"\D*+\d(?:[\dーｰ]|(?!#|,,|,\d++#)\W)*(?<=\d)")
_MORE_GROUPS = re.compile(rf"(?:{_JOINT}{{1,4}}\d++)*+")
_GROUP = re.compile(r"[(（]?[+＋]?\d+")
# A few digits, then letters that stand for keys. An extension's word has a space before it and a number after it.
_SPELT = re.compile(r"(?:\W*\d){1,7}(?:-[A-Za-z]{2}.*|\W*[A-Za-z].*[A-Za-z])")
_NORTH_AMERICAN = re.compile(r"1\W\d{3}\b")

_EXTENSION = re.compile(
    r"""[ ,;]{0,2}(?P<bracket>[(（])?
    (?:x|\#|ext|extn|extensi[oó]n|poste|durchwahl|dw|toestel|int|interno|ramal|anexo|dahili|wew|доб|вн
      |内線|分机|分機|转|轉|내선|ต่อ)
    [ .:=#]{0,3}(?P<keys>\d{1,6})(?![a-z\d]|[.:/]\d|[ -]\d{3})(?(bracket)[)）]?)""",
    re.IGNORECASE | re.VERBOSE,
)
# A comma is a pause, after which the phone sends the keys as tones.
_TONES = re.compile(r"(?:,{2,8}|,(?=\d+#))[0-9]{1,16}+(?![ .-]\d{3})#?(?:,{1,8}(?:\*?[0-9]{1,16}#?|#)){0,3}")
_PIN = re.compile(
    r"""[\s,.;(|–-]{1,5}(?:(?:and|then|with|enter|use)\ ){0,3}
    (?:(?P<of_meeting>(?:access|conference|conf|meeting|participant)\ (?:code|id|pin|passcode))|pin|pass\ ?code|code|id)
    (?:\ is)?[ :#]{1,3}(?P<keys>[0-9](?:[ -]?[0-9]){3,15}+)(?P<hash>\ ?\#)?""",
    re.IGNORECASE | re.VERBOSE,
)
_MEETING = re.compile(r"\b(?:dial[ -]?in|call[ -]in|conference|conf call|bridge|join|zoom|webex)\b", re.IGNORECASE)


def read_phones(text: str, start: int, end: int, score: float, region: str | None) -> Iterator[Link]:
    """The numbers at a span that was taken for one: none, one, or several that stand side by side."""
    if _SPELT.fullmatch(written := text[start:end]):
        if value := _spelt(written, region):
            yield Link(start, end, written, "phone", score, value, f"tel:{value}")
    elif number := _NUMBER.match(text, start, end):
        for first, last, value in _numbers(text, start, number.end(), region):
            yield _with_keys(text, first, last, score, value)


def dialled_end(text: str, link: Link) -> int:
    """Where the digits end that a link dials, with a PIN that is written apart from it."""
    pin = _PIN.match(text, link.end) if link.type == "phone" and link.detail else None
    return pin.end() if pin else link.end


def takes_texts(value: str) -> bool:
    """False for a number that is known to be a landline's or a service's."""
    from phonenumbers import PhoneNumberType, number_type

    number = _parse(value, None)
    kinds = PhoneNumberType.FIXED_LINE, PhoneNumberType.TOLL_FREE, PhoneNumberType.PREMIUM_RATE, PhoneNumberType.UAN
    return number is None or number_type(number) not in kinds


def _numbers(text: str, start: int, end: int, region: str | None) -> list[tuple[int, int, str]]:
    """The start, end and value of each number. "0115 617 555" in "617 555 0115 617 555 0172" gives both."""
    written = text[start:end]
    number = _parse(written, region)
    before = _MORE_GROUPS.match(text[max(start - _REACH, 0) : start][::-1])
    after = _MORE_GROUPS.match(text, end, end + _REACH)
    assert before and after
    whole = _full_form(written, number, region)
    if not whole or len(before[0]) + len(after[0]) > _FEWEST_DIGITS:
        groups = [group.span() for group in _GROUP.finditer(text, max(start - len(before[0]) - 2, 0), after.end())]
        row = _row_of_numbers(text, groups, start, end, region)
        if len(row) > bool(whole):
            return row
    if number and _splits_country_code(written, number):
        return []
    digits = _digits(written)
    return [(start, end, whole or digits)] if len(digits) <= _MOST_DIGITS else []


def _row_of_numbers(
    text: str, groups: list[tuple[int, int]], start: int, end: int, region: str | None
) -> list[tuple[int, int, str]]:
    """Groups of digits as full numbers, one after another. Two groups at each end may be left, if outside the span."""

    @cache
    def number(first: int, last: int) -> list[tuple[int, int, str]]:
        written = text[first:last]
        fits = _FEWEST_DIGITS <= sum(map(str.isdecimal, written)) <= _MOST_DIGITS
        value = _full_form(written, _parse(written, region), region) if fits else None
        return [(first, last, value)] if value else []

    def row(some: list[tuple[int, int]]) -> list[tuple[int, int, str]]:
        for count in range(len(some), 0, -1):
            head = number(some[0][0], some[count - 1][1])
            if head and (count == len(some) or (rest := row(some[count:]))):
                return head if count == len(some) else head + rest
        return []

    outside_before, outside_after = sum(last <= start for _, last in groups), sum(first >= end for first, _ in groups)
    cuts = product(range(min(outside_before, 2) + 1), range(min(outside_after, 2) + 1))
    return next(filter(None, (row(groups[left : len(groups) - right]) for left, right in cuts)), [])


def _digits(written: str) -> str:
    plus = re.match(r"\D*[+＋]", written)
    return "+" * bool(plus) + "".join(str(int(digit)) for digit in written if digit.isdecimal())


def _parse(written: str, region: str | None) -> "PhoneNumber | None":
    import phonenumbers

    try:
        return phonenumbers.parse(_digits(written), region, keep_raw_input=True)
    except phonenumbers.NumberParseException:
        return None


def _full_form(written: str, number: "PhoneNumber | None", region: str | None) -> str | None:
    """The number in E.164, if it bears that out. Digits alone are safer than a guess at their country."""
    import phonenumbers

    if number is None or _splits_country_code(written, number) or re.search(r"\d\D*[+＋]", written):
        return None
    national = phonenumbers.national_significant_number(number)
    value, digits = f"+{number.country_code}{national}", _digits(written)
    if digits.startswith("+"):
        possible = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        return value if possible else None
    if digits == national and number.country_code != 1:
        # The matcher knows where the trunk prefix is a must: 718 555 0129 is no British mobile, for those start with 0.
        return value if phonenumbers.PhoneNumberMatcher(digits, region).has_next() else None
    return value if phonenumbers.is_valid_number(number) or _has_local_shape(digits, national, region) else None


def _has_local_shape(digits: str, national: str, region: str | None) -> bool:
    """The lists of allotted ranges lag, so the region's trunk prefix, first digits and usual length do as well."""
    from phonenumbers import PhoneMetadata

    plan = PhoneMetadata.metadata_for_region(region or "")
    if not (plan and plan.mobile and plan.general_desc and digits == f"{plan.national_prefix}{national}"):
        return False
    shape = plan.general_desc.national_number_pattern or ""
    return len(national) in plan.mobile.possible_length and re.fullmatch(shape, national) is not None


def _splits_country_code(written: str, number: "PhoneNumber") -> bool:
    """Whether a call abroad is an accident of the digits: 0115 617… is not 011, then Chile's 56."""
    from phonenumbers import CountryCodeSource, is_possible_number

    if number.country_code_source != CountryCodeSource.FROM_NUMBER_WITH_IDD:
        return False
    code = str(number.country_code)
    return not any(code in _digits(group) for group in _GROUP.findall(written)[:2]) and is_possible_number(number)


def _spelt(written: str, region: str | None) -> str | None:
    import phonenumbers

    keys = phonenumbers.convert_alpha_characters_in_number(written)
    number = _parse(keys, "US" if _NORTH_AMERICAN.match(written) else region)
    # The word may be longer than the number, as in 1-800-MATTRESS.
    if number is None or not phonenumbers.truncate_too_long_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def _with_keys(text: str, start: int, end: int, score: float, value: str) -> Link:
    """The link of a number, with what is dialled after it: an extension as in RFC 3966, or a conference's PIN."""
    keys, detail = "", None
    if tones := _TONES.match(text, end):
        end, keys, detail = tones.end(), tones[0], f"PIN {re.split('[,#]', tones[0].lstrip(','))[0]}"
    elif extension := _EXTENSION.match(text, end):
        digits = _digits(extension["keys"])
        end, keys, detail = extension.end(), f";ext={digits}", f"ext. {digits}"
    elif (pin := _PIN.match(text, end)) and (
        pin["of_meeting"] or pin["hash"] or _MEETING.search(text, max(start - _REACH, 0), start)
    ):
        digits = _digits(pin["keys"])
        keys, detail = f",,{digits}#", f"PIN {digits}"
    return Link(start, end, text[start:end], "phone", score, value, f"tel:{value}{keys.replace('#', '%23')}", detail)
