"""Gathers each language's names and keywords for emoji, and writes the file that search reads."""

import json
import zipfile
from collections import defaultdict
from pathlib import Path

from textling.text.emoji_forms import all_emoji, plain_form
from textling.text.locales import language_of
from textling.training.emoji.written import WRITTEN, written_lines
from textling.training.sources import rows_if_present

SearchTerms = dict[str, dict[str, dict[str, list[str]]]]
"""Language, kind of term, emoji, terms."""

CLDR, SHORTCODES = "multilingual/cldr_annotations.jsonl.gz", "multilingual/shortcodes.jsonl.gz"
EMOJILIB = "emoji/extra/emojilib.jsonl.gz"
SEARCH_FILES = (CLDR, SHORTCODES, EMOJILIB)


def search_terms(data: Path) -> SearchTerms:
    """The terms of the recipe, and of those public files that the folder `data` has."""
    found: SearchTerms = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))

    def add(locale: str, kind: str, emoji: str, *terms: str) -> None:
        if plain := plain_form(emoji):
            listed = found[language_of(locale)][kind][plain]
            listed += [term for term in dict.fromkeys(terms) if term not in listed]

    for entry in all_emoji():
        add("en", "name", entry.emoji, entry.name)
    for row in rows_if_present(data / CLDR, "emoji"):
        name = row["name"] or ""
        # A flag is named "flag: France", in each language's words.
        is_flag = row["emoji"][0] == "🏴" or "🇦" <= row["emoji"][0] <= "🇿"
        add(row["lang"], "name", row["emoji"], name.replace("：", ":").rpartition(":")[2].strip() if is_flag else name)
        add(row["lang"], "keyword", row["emoji"], *row["keywords"])
    for row in rows_if_present(data / SHORTCODES, "emoji"):
        add("en", "shortcode", row["emoji"], *row["shortcodes"])
    for row in rows_if_present(data / EMOJILIB, "emoji"):
        add("en", "keyword", row["emoji"], *(keyword.replace("_", " ") for keyword in row["keywords"]))
    for line in written_lines([WRITTEN / "search.tsv", *WRITTEN.glob("chat/*_words.tsv")]):
        for place, emoji in enumerate(line.emoji):
            add(line.language, "keyword" if place else "everyday", emoji, line.text)
    return found


def write_search_terms(terms: SearchTerms, path: Path) -> None:
    """Write the same bytes for the same terms, whenever it is run."""
    with zipfile.ZipFile(path, "w") as archive:
        for language, kinds in sorted(terms.items()):
            content = json.dumps(kinds, ensure_ascii=False, separators=(",", ":"))
            archive.writestr(zipfile.ZipInfo(f"{language}.json"), content, zipfile.ZIP_DEFLATED, 9)
