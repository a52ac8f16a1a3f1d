"""The characters of each script, as ranges for a character class."""

ARABIC = "\u0600-\u06ff"
CYRILLIC = "\u0400-\u04ff"
DEVANAGARI = "\u0900-\u097f"
THAI = "\u0e00-\u0e7f"
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
"""Thai, Lao, Burmese and Khmer."""
KANA = "\u3040-\u30ff"
HAN = "\u3400-\u9fff"
HANGUL = "\u1100-\u11ff\u3130-\u318f\uac00-\ud7af"

UNSPACED = SOUTHEAST_ASIAN + KANA + HAN + HANGUL + "\u3005-\u3007\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
"""Scripts whose words touch a Latin word or a number without a space, with their rare and half-width forms."""
