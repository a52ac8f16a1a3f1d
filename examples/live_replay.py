"""Replays recorded timelines through the tools of a live experiment. It is a replay: nobody saw these panels.

    textling train emoji --data DATA --recipe keywords --output keywords
    python examples/live_replay.py DATA/emoji/dev/users.jsonl.gz keywords --log replay.jsonl --plot replay.png

Each line of the timelines is one person: {"messages": [{"text": ..., "emoji": ...}, ...]}, oldest first. Each message
shows one panel. Its emoji counts as tapped if the panel holds it, and as external if not.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from textling import EmojiSuggester, Favorites, TextlingError
from textling.app.console import show_tables
from textling.emoji.usage import Experiment, UsageLog
from textling.evaluation.live import live_report, read_usage
from textling.files import read_records
from textling.text.emoji_forms import plain_form


def replay(timelines: Path, baseline: Path, log_path: Path) -> None:
    """Unlike live users, recorded ones can go through every variant, which makes the comparison paired."""
    keywords, bundled = EmojiSuggester(baseline), EmojiSuggester()
    variants = {
        "keywords": (keywords, False),
        "keywords + favourites": (keywords, True),
        "textling": (bundled, False),
        "textling + favourites": (bundled, True),
    }
    people = list(read_records(timelines, ["messages"]))
    log = UsageLog(log_path, Experiment("Replay of recorded timelines, not live users", list(variants)))
    for number, person in enumerate(people):
        for variant, (suggester, learns) in variants.items():
            user, favorites = str(number), Favorites()
            for message in person["messages"]:
                panel = suggester.suggest(message["text"], favorites=favorites)
                log.shown(user, panel, variant=variant)
                # A panel's emoji is the same emoji in any skin tone.
                shown, emoji = [plain_form(one.emoji) or one.emoji for one in panel], message["emoji"]
                wanted = plain_form(emoji) or emoji
                position = shown.index(wanted) + 1 if wanted in shown else None
                log.chosen(user, emoji, position=position, external=position is None, variant=variant)
                if learns:
                    favorites.record(emoji)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("timelines", type=Path, help="a JSON Lines file with one person a line")
    parser.add_argument("baseline", type=Path, help="the keyword baseline's model folder")
    parser.add_argument("--log", type=Path, help="keep the usage log in this new file, for `textling eval live`")
    parser.add_argument("--plot", type=Path, help="draw the metrics in this file")
    options = parser.parse_args()
    if options.log and options.log.exists():
        parser.error(f"{options.log} exists, and a second replay would be added to it; name a new file")

    with TemporaryDirectory() as folder:
        log_path = options.log or Path(folder, "replay.jsonl")
        replay(options.timelines, options.baseline, log_path)
        report = live_report(read_usage([log_path], baseline="keywords"))
    show_tables(report.tables())
    if options.plot:
        report.plot(options.plot)


if __name__ == "__main__":
    try:
        main()
    except TextlingError as error:
        sys.exit(str(error))
