"""The check digit schemes of parcel carriers. Each takes the checked part of a number, check character last."""

from collections.abc import Callable, Sequence
from itertools import cycle

from textling.links.lazy import module

_LUHN, _MOD_37_36 = module("stdnum.luhn"), module("stdnum.iso7064.mod_37_36")


def _weighted(digits: str, weights: Sequence[int]) -> int:
    """The sum of the digits before the last, the weights repeating from the right."""
    return sum(int(digit) * weight for digit, weight in zip(digits[-2::-1], cycle(weights)))


def _gs1(number: str) -> bool:
    return -_weighted(number, (3, 1)) % 10 == int(number[-1])


def _ups(number: str) -> bool:
    """Letters count as digits (A is 2, B is 3, and so on, modulo 10), and every second one counts double."""
    digits = "".join(character if character.isdigit() else str((ord(character) - 63) % 10) for character in number)
    total = sum(int(digit) * weight for digit, weight in zip(digits[:-1], cycle((1, 2))))
    return -total % 10 == int(digits[-1])


def _fedex(number: str) -> bool:
    return _weighted(number, (1, 3, 7)) % 11 % 10 == int(number[-1])


def _s10(number: str) -> bool:
    """The Universal Postal Union's standard for international mail."""
    remainder = 11 - _weighted(number, (7, 9, 5, 3, 2, 4, 6, 8)) % 11
    return {10: 0, 11: 5}.get(remainder, remainder) == int(number[-1])


def _mod7(number: str) -> bool:
    return int(number[:-1]) % 7 == int(number[-1])


CHECKS: dict[str, Callable[[str], bool]] = {
    "fedex": _fedex,
    "gs1": _gs1,
    # Older United States numbers are checked with a prefix that is not printed.
    "gs1_after_91": lambda number: _gs1("91" + number),
    "gs1_after_92": lambda number: _gs1("92" + number),
    "luhn": lambda number: _LUHN.is_valid(number),
    "mod7": _mod7,
    "mod37_36": lambda number: _MOD_37_36.is_valid(number),
    "s10": _s10,
    "ups": _ups,
}
