"""Phone numbers in every format: real ones, and each country's own shapes with new digits."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from random import Random

import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType

_TYPES = (PhoneNumberType.MOBILE, PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE, PhoneNumberType.TOLL_FREE)
_SEPARATORS = ("", "", " ", " ", " ", "-", "-", "-", ".")
_GROUP = re.compile(r"\d+")


@cache
def _shapes(region: str) -> list[tuple[int, str, str]]:
    """A region's calling code with each example number, as written at home and after that code."""
    numbers = filter(None, (phonenumbers.example_number_for_type(region, kind) for kind in _TYPES))
    return [
        (
            number.country_code or 0,
            phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL),
            phonenumbers.format_number(number, PhoneNumberFormat.INTERNATIONAL).partition(" ")[2],
        )
        for number in numbers
    ]


@cache
def _regions() -> list[str]:
    return sorted(region for region in phonenumbers.SUPPORTED_REGIONS if _shapes(region))


def national_number(rng: Random, countries: Sequence[str], real: Mapping[str, Sequence[str]]) -> str:
    """A number without a country code: what a reference number can look like too."""
    region = rng.choice(countries)
    if region in real and rng.random() < 0.4 and "+" not in (number := rng.choice(real[region])):
        return number
    if rng.random() < 0.1:
        region = rng.choice(_regions())
    number = _restyle(_new_digits(rng.choice(_shapes(region))[1], rng), rng)
    return number if sum(map(str.isdecimal, number)) >= 7 else national_number(rng, countries, real)


def phone_number(rng: Random, countries: Sequence[str], real: Mapping[str, Sequence[str]]) -> str:
    """A number as someone from one of `countries` might write it."""
    if rng.random() < 0.68:
        return national_number(rng, countries, real)
    region = rng.choice(countries if rng.random() < 0.5 else _regions())
    if region in real and rng.random() < 0.2:
        return rng.choice(real[region])
    code, _, rest = rng.choice(_shapes(region))
    rest = _restyle(_new_digits(rest, rng), rng)
    gap = (
        rng.choice((" ", " ", " ", "", "-" if "-" in rest else " "))
        if not rest.isdecimal()
        else rng.choice(("", "", " "))
    )
    prefix = rng.choices(
        (f"+{code}", f"00{code}", f"(+{code})", f"{code}", f"+ {code}", f"({code})"), (75, 10, 5, 6, 2, 2)
    )[0]
    if rng.random() < 0.08:
        gap = rng.choice((" (0)", " (0) ", "(0)"))
    return prefix + gap + rest


def similar_number(number: str, rng: Random) -> str:
    """Another number of the same area, written the same way."""
    return _new_digits(number, rng, rng.choice((3, 4, 5, 7)))


def _new_digits(number: str, rng: Random, kept: int = 0) -> str:
    kept = kept or rng.choice((1, 2, 2, 3, 4))
    digits = iter(f"{rng.getrandbits(128):039}"[::-1])
    return number[:kept] + "".join(next(digits) if c.isdecimal() else c for c in number[kept:])


def _restyle(number: str, rng: Random) -> str:
    style = rng.random()
    if style < 0.35:
        return number
    groups = _GROUP.findall(number)
    if style > 0.75 or len(groups) == 1:
        digits, groups = "".join(groups), []
        size = rng.choice((2, 3, 3, 4, 4, 5))
        while len(digits) > size + 1:
            groups.append(digits[:size])
            digits, size = digits[size:], rng.choice((size, size, 2, 3, 3, 4, 4, 8)) if size < 5 else rng.choice((3, 8))
        groups.append(digits)
    separator = rng.choice(_SEPARATORS)
    # Two groups around a full stop are a decimal.
    if separator == "." and len(groups) < 3:
        separator = " "
    if len(groups) > 1 and rng.random() < 0.22:
        opening = rng.choice(
            ("({}) ", "({}) ", "({}) ", "({})", "({})-", "{} ", "{}-", "{}/", "{} / ", "{} - ", "{}/ ")
        )
        return opening.format(groups[0]) + separator.join(groups[1:])
    return separator.join(groups)
