"""The normal form of what the networks find."""

import re
import unicodedata

_NUMBER = re.compile(r"[^\d+＋]*((?:[\W\d]|[ーｰ])+)")

# A few digits, then letters that stand for keys. An extension's word has a space before it and a number after it.
_SPELT = re.compile(r"(?:\W*\d){1,7}(?:-[A-Za-z]{2}.*|\W*[A-Za-z].*[A-Za-z])")
_NORTH_AMERICAN = re.compile(r"1\W\d{3}\b")


def normal_value(text: str, kind: str, region: str | None) -> str | None:
    """A phone number in E.164 or else its digits; anything else with its whitespace tidied.

    None for a phone number whose letters spell no valid one.
    """
    if kind != "phone":
        return " ".join(text.split())
    return _spelt_phone(text, region) if _SPELT.fullmatch(text) else _phone(text, region)


def _spelt_phone(text: str, region: str | None) -> str | None:
    import phonenumbers

    keys = phonenumbers.convert_alpha_characters_in_number(text)
    try:
        parsed = phonenumbers.parse(keys, "US" if _NORTH_AMERICAN.match(text) else region)
    except phonenumbers.NumberParseException:
        return None
    # The word may be longer than the number, as in 1-800-MATTRESS.
    if not phonenumbers.truncate_too_long_number(parsed):
        return None
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)


def _phone(text: str, region: str | None) -> str:
    import phonenumbers

    # The number ends at the first letter: an extension is no part of what is dialled.
    found = _NUMBER.match(text)
    number = unicodedata.normalize("NFKC", found[1] if found else text).partition("#")[0]
    digits = "+" * ("+" in number) + phonenumbers.normalize_digits_only(number)
    try:
        parsed = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return digits
    # A number that lacks its area code would be dialled wrongly with a country code before it.
    if phonenumbers.is_possible_number_with_reason(parsed) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return digits
    if not digits.startswith("+") and len(digits) < 9 and not phonenumbers.is_valid_number(parsed):
        return digits
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)
