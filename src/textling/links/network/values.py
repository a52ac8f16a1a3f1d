"""The normal form of what the networks find."""

import re
import unicodedata

_NUMBER = re.compile(r"[^\d+＋]*((?:[\W\d]|[ーｰ])+)")


def normal_value(text: str, kind: str, region: str | None) -> str:
    """A phone number in E.164 or else its digits; anything else with its whitespace tidied."""
    return _phone(text, region) if kind == "phone" else " ".join(text.split())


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
    if not digits.startswith("+") and not phonenumbers.is_valid_number(parsed) and len(digits) < 9:
        return digits
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)
