"""What a phone number dials.

The networks say roughly where a number stands. These rules say where it ends and whom it reaches, whatever the model.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from textling.links.lazy import module, regex
from textling.links.link import Link

if TYPE_CHECKING:
    import phonenumbers as library
else:
    library = module("phonenumbers")

_FEWEST_DIGITS, _MOST_DIGITS = 6, 19  # E.164 allows 15, after a prefix for calling abroad.
_REACH = 40

_JOINT = r"[ \xa0\u202f()（）./+＋ーｰ－\u2010-\u2015-]"
_NUMBER = regex(r"\D*+\d(?:[\dーｰ]|(?!#|,,|,\d++#)\W)*(?<=\d)")
_MORE_GROUPS = regex(rf"(?:{_JOINT}{{1,4}}\d++)*+")
_NOT_DIALLED = regex(r"[^\d+＋]+")
_GROUP = regex(r"[(（]?[+＋]?\d+")
# A few digits, then letters that stand for keys. An extension's word has a space before it and a number after it.
_SPELT = regex(r"(?:\W*\d){1,7}(?:-[A-Za-z]{2}.*|\W*[A-Za-z].*[A-Za-z])")
# Half of a card's or an account's number has the shape of a local one.
_GROUPS_OF_FOUR = regex(r"(?<!\d)\d{4}([ -])\d{4}\1\d{4}\1\d{4}(?!\d)")
_NORTH_AMERICAN = regex(r"1\W\d{3}\b")
_FULL_NORTH_AMERICAN = regex(r"\+1[2-9]\d{9}")

_EXTENSION = regex(
    r"""[ ,;]{0,2}(?P<bracket>[(（])?
    (?:x|\#|ext|extn|extensi[oó]n|poste|durchwahl|dw|toestel|int|interno|ramal|anexo|dahili|wew|доб|вн
      |内線|分机|分機|转|轉|내선|ต่อ)
    [ .:=#]{0,3}(?P<keys>\d{1,6})(?![a-z\d]|[.:/]\d|[ -]\d{3})(?(bracket)[)）]?)""",
    re.IGNORECASE | re.VERBOSE,
)
# A comma is a pause, after which the phone sends the keys as tones.
_TONES = regex(r"(?:,{2,8}|,(?=\d+#))[0-9]{1,16}+(?![ .-]\d{3})#?(?:,{1,8}(?:\*?[0-9]{1,16}#?|#)){0,3}")
_PIN = regex(
    r"""[\s,.;(|–-]{1,5}(?:(?:and|then|with|enter|use)\ ){0,3}
    (?:(?P<of_meeting>(?:access|conference|conf|meeting|participant)\ (?:code|id|pin|passcode))|pin|pass\ ?code|code|id)
    (?:\ is)?[ :#]{1,3}(?P<keys>[0-9](?:[ -]?[0-9]){3,15}+)(?P<hash>\ ?\#)?""",
    re.IGNORECASE | re.VERBOSE,
)
_MEETING = regex(r"\b(?:dial[ -]?in|call[ -]in|conference|conf call|bridge|join|zoom|webex)\b", re.IGNORECASE)
_PLAIN_NUMBER = regex(r"[+(0-9][0-9+ ().-]{7,18}[0-9](?![\w@/%]|[ .,:-]{1,3}[0-9])")
_PLAIN_CUE = regex(
    r"""\b(?:(?:call|ring|text|dial|phone|telephone|tel|cell|mobile|contact|reach|reached|whatsapp|(?:my|their)\ number)
        (?:\ (?:me|us|them|him|her|back|number|is|on|at)){0,3}
      | phone\ number(?:\ [a-z]++){1,4}?(?<=\ is)
      # A person's, where the networks expect a reference's name: "le numéro de Paul est".
      | (?:le|el|o|il|die|het)\ n(?:[uú]m[eé]ro|ummer)\ (?:d[eoai]\ |d['’]|v[oa]n\ )(?-i:[A-ZÀ-Ý][a-zß-ÿ]++)
        ,?\ (?:c['’])?(?:est?|[èé]|ist?)
    )[ :]{1,3}\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# A label that names a reference, in Chinese, Japanese or Korean, with the particle that follows it.
_REFERENCE = regex(
    r"""(?:(?:[单單编編账帐帳賬卡序学學]|序列|流水|合同|发票|發票|病历|病歷|交易|参考|參考|确认|確認)[号號][码碼]?|(?:预约|預約|会员|會員)[号號]
      |(?:注文|予約|受付|会員|口座|伝票|管理)番号
      |(?:주문|예약|접수|회원|사업자|등록|승인|증권|일련|거래|계약|관리|계좌)\ ?번호|계좌|학번|사번)
    [是为為はが는은가이]?[\ :：\#]{0,3}\Z""",
    re.VERBOSE,
)
# Any other name of a number in those languages. It may be a person's or a shop's, so the digits decide.
_NAMED_NUMBER = regex(
    r"""(?:(?P<zh>[一-鿿]{2}(?<![番机機话話线線的新个個打拨撥一二三四五六七八九十])[号號])
      | (?P<ja>[一-鿿ァ-ヿ]{2}(?<![話帯先])番号)
      | (?P<ko>[가-힣]{2}(?<![화폰락표스])\ ?번호))
    [是为為はが는은가이]?[\ :：\#]{0,3}\Z""",
    re.VERBOSE,
)
_REGIONS_OF = {"zh": ("CN", "TW"), "ja": ("JP",), "ko": ("KR",)}
_LONGEST_LOCAL = 8


def plain_phone(text: str, region: str | None) -> Link | None:
    """A text's first long number, if it is a full one with a plus or after a cue. That needs no network."""
    number = _PLAIN_NUMBER.search(text)
    if number is None:
        return None
    start = number.start()
    # With fewer digits it may be a gain: "+49 000 000".
    is_international = number[0][0] == "+" and not text[start - 1 : start].strip() and len(_digits(number[0])) > 11
    if not (is_international or _PLAIN_CUE.search(text, max(start - _REACH, 0), start)):
        return None
    value = _full_form(number[0], region)
    return _with_keys(text, *number.span(), 0.99, value) if value else None


def read_phones(text: str, start: int, end: int, score: float, region: str | None) -> Iterator[Link]:
    """The numbers at a span that was taken for one: none, one, or several that stand side by side."""
    if not text.isascii() and _is_reference(text, start, end, region):
        return
    if _SPELT.fullmatch(written := text[start:end]):
        if value := _spelt(written, region):
            yield Link(start, end, written, "phone", score, value, f"tel:{value}")
    elif number := _NUMBER.match(text, start, end):
        for first, last, value in _numbers(text, start, number.end(), region):
            yield _with_keys(text, first, last, score, value)


def _is_reference(text: str, start: int, end: int, region: str | None) -> bool:
    """Whether a number has a reference's name, or has some name and is no number that one could dial."""
    if _REFERENCE.search(text, max(start - 12, 0), start):
        return True
    name, written = _NAMED_NUMBER.search(text, max(start - 12, 0), start), _NUMBER.match(text, start, end)
    if name is None or written is None or len(_digits(written[0])) <= _LONGEST_LOCAL:
        return False
    for one in (region, *_REGIONS_OF[str(name.lastgroup)]):
        if any(_full_form(text[first:last], one) for first, last, _ in _numbers(text, start, written.end(), one)):
            return False
    return True


def dialled_end(text: str, link: Link) -> int:
    """Where the digits end that a link dials, with a PIN that is written apart from it."""
    pin = _PIN.match(text, link.end) if link.type == "phone" and link.detail else None
    return pin.end() if pin else link.end


def takes_texts(value: str) -> bool:
    """False for a number that is known to be a landline's or a service's."""
    number, kind = _parse(value, None), library.PhoneNumberType
    silent = kind.FIXED_LINE, kind.TOLL_FREE, kind.PREMIUM_RATE, kind.UAN
    return number is None or library.number_type(number) not in silent


def _numbers(text: str, start: int, end: int, region: str | None) -> list[tuple[int, int, str]]:
    """The start, end and value of each number. "0115 617 555" in "617 555 0115 617 555 0172" gives both."""
    written = text[start:end]
    whole, digits = _full_form(written, region), _digits(written)
    before = _MORE_GROUPS.match(text[max(start - _REACH, 0) : start][::-1])
    after = _MORE_GROUPS.match(text, end, end + _REACH)
    assert before and after
    more = len(before[0]) + len(after[0])
    if more > _FEWEST_DIGITS or (not whole and (more or len(digits) >= 2 * _FEWEST_DIGITS)):
        groups = [group.span() for group in _GROUP.finditer(text, max(start - len(before[0]) - 2, 0), after.end())]
        row = _row_of_numbers(text, groups, start, end, region)
        if len(row) > bool(whole):
            return row
    if not whole and _GROUPS_OF_FOUR.search(text, start - len(before[0]), after.end()):
        return []
    if not whole and (len(digits) > _MOST_DIGITS or _splits_country_code(written, region)):
        return []
    return [(start, end, whole or digits)]


def _row_of_numbers(
    text: str, groups: list[tuple[int, int]], start: int, end: int, region: str | None
) -> list[tuple[int, int, str]]:
    """Groups of digits as full numbers, one after another. Two groups at each end may be left, if outside the span."""

    @cache
    def number(first: int, last: int) -> list[tuple[int, int, str]]:
        written = text[first:last]
        fits = _FEWEST_DIGITS <= sum(map(str.isdecimal, written)) <= _MOST_DIGITS
        value = _full_form(written, region) if fits else None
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
    """The digits in ASCII, after a plus if the number has one."""
    digits = _NOT_DIALLED.sub("", written)
    return digits if digits.isascii() else "".join(str(int(sign)) if sign.isdecimal() else "+" for sign in digits)


def _parse(written: str, region: str | None) -> "library.PhoneNumber | None":
    try:
        return library.parse(_digits(written), region)
    except library.NumberParseException:
        return None


class _Plan(NamedTuple):
    """How a region writes its numbers."""

    country_code: int
    abroad: re.Pattern[str]
    """What starts a call abroad."""
    local: re.Pattern[str]
    """The trunk prefix, then as a group a number with the region's first digits and usual length."""
    landline: re.Pattern[str]


@lru_cache(maxsize=64)
def _plan(region: str | None) -> _Plan | None:
    plan: Any = library.PhoneMetadata.metadata_for_region(region or "")
    if plan is None:
        return None
    lengths = "|".join(rf"\d{{{length}}}" for length in plan.mobile.possible_length) if plan.mobile else "(?!)"
    local = rf"{plan.national_prefix or '(?!)'}(?=(?:{lengths})\Z)({plan.general_desc.national_number_pattern})"
    patterns = plan.international_prefix, local, plan.fixed_line.national_number_pattern
    return _Plan(plan.country_code, *map(regex, patterns))


def _full_form(written: str, region: str | None) -> str | None:
    """The number in E.164, if it bears that out. Digits alone are safer than a guess at their country."""
    plan, digits = _plan(region), _digits(written)
    if "+" in digits[1:]:
        return None
    if _FULL_NORTH_AMERICAN.fullmatch(digits):
        return digits
    if plan and not plan.abroad.match(digits):
        # The lists of allotted ranges lag, so the shape of a local number does as well as a place in them.
        if local := plan.local.fullmatch(digits):
            return f"+{plan.country_code}{local[1]}"
        if plan.country_code == 1 and len(digits) == 10 and digits[0] > "1":  # Spares the commonest case a parse.
            is_valid = plan.landline.fullmatch(digits) or library.is_valid_number(library.PhoneNumber(1, int(digits)))
            return f"+1{digits}" if is_valid else None
    if (number := _parse(digits, region)) is None:
        return None
    national = library.national_significant_number(number)
    if digits.startswith("+"):
        is_full = library.is_possible_number_with_reason(number) == library.ValidationResult.IS_POSSIBLE
    elif digits == national:
        # The matcher knows where the trunk prefix is a must: 718 555 0129 is no British mobile, for those start with 0.
        is_full = library.is_valid_number(number) and library.PhoneNumberMatcher(digits, region).has_next()
    else:
        is_full = library.is_valid_number(number) and not _splits_country_code(written, region)
    return f"+{number.country_code}{national}" if is_full else None


def _splits_country_code(written: str, region: str | None) -> bool:
    """Whether a call abroad is an accident of the digits: 0115 617… is not 011, then Chile's 56."""
    plan = _plan(region)
    number = _parse(written, region) if plan and plan.abroad.match(_digits(written)) else None
    if number is None or not library.is_possible_number(number):
        return False
    return not any(str(number.country_code) in _digits(group) for group in _GROUP.findall(written)[:2])


def _spelt(written: str, region: str | None) -> str | None:
    keys = library.convert_alpha_characters_in_number(written)
    number = _parse(keys, "US" if _NORTH_AMERICAN.match(written) else region)
    # The word may be longer than the number, as in 1-800-MATTRESS.
    if number is None or not library.truncate_too_long_number(number):
        return None
    return f"+{number.country_code}{library.national_significant_number(number)}"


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
