"""How much `redact` removes of labelled details, and how often it changes a message that has none.

python benchmarks/links_redaction.py DATA
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from textling import Linkifier
from textling.app.console import show_tables
from textling.evaluation.links_data import read_messages
from textling.evaluation.report import Table
from textling.files import read_records
from textling.links.redaction import REDACTED_TYPES


def is_gone(text: str, redacted: str, start: int, end: int) -> bool:
    """Whether the redacted text can be made from the text without keeping a letter or digit of the span."""
    kept = "".join(filter(str.isalnum, re.sub(r"\[[A-Z]+\]", "", redacted)))
    others = iter(text[:start] + text[end:])
    return all(character in others for character in kept)


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the public data folder")
    data = parser.parse_args().data
    linkifier = Linkifier(locale="en-US")
    details, gone = Counter[str](), Counter[str]()
    for message in read_messages([data / "links/dev"]):
        locale = "-".join(filter(None, (message.language, message.region)))
        for span in (span for span in message.spans if span.type in REDACTED_TYPES):
            details[span.type] += 1
            gone[span.type] += is_gone(
                message.text, linkifier.redact(message.text, locale=locale), span.start, span.end
            )
    recall = [[kind, count, 100 * gone[kind] / count] for kind, count in sorted(details.items())]
    chat = [row["text"] for row in read_records(data / "emoji/dev/natural.jsonl.gz")]
    changed = sum(linkifier.redact(text) != text for text in chat)
    show_tables(
        [
            Table("Details removed whole", ["Type", "Details", "%"], recall),
            Table("Ordinary messages", ["Messages", "Changed"], [[len(chat), changed]]),
        ]
    )


if __name__ == "__main__":
    main()
