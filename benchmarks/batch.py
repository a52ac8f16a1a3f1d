"""The processor time and memory of `textling batch` on the same messages as CSV and as each app exports them.

python benchmarks/batch.py --rows 50000 --features links
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import quoteattr

OPENINGS = ["see you soon", "lunch tomorrow?", "ok thanks", "see example.com", "call 212 736 3100", "haha yes 😂"]
WORDS = "and then we could get some more of that bread from the little place near your work if it is open".split()  # noqa: SIM905

Messages = Iterator[tuple[str, datetime, str]]


def messages(count: int) -> Messages:
    rng, start = random.Random(0), datetime(2020, 1, 13, tzinfo=UTC)
    for place in range(count):
        text = " ".join([rng.choice(OPENINGS), *rng.sample(WORDS, rng.randrange(8))])
        yield rng.choice(["Ana", "Bo"]), start + timedelta(minutes=place), text


def write_json(path: Path, opening: dict, rows: Iterator[dict]) -> None:
    with path.open("w") as file:
        file.write(json.dumps(opening)[:-1] + ', "messages": [')
        file.writelines(("," if place else "") + json.dumps(row, indent=1) for place, row in enumerate(rows))
        file.write("]}")


def table(path: Path, rows: Messages) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sender", "sent", "text", "chat"])
        writer.writerows((sender, sent.isoformat(), text, "chat") for sender, sent, text in rows)


def whatsapp(path: Path, rows: Messages) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{sent:%m/%d/%y, %I:%M %p} - {sender}: {text}\n" for sender, sent, text in rows)


def telegram(path: Path, rows: Messages) -> None:
    def row(sender: str, sent: datetime, text: str) -> dict:
        times = {"date": sent.isoformat()[:19], "date_unixtime": f"{sent.timestamp():.0f}"}
        body = {"text": text, "text_entities": [{"type": "plain", "text": text}]}
        return {"id": 1, "type": "message", **times, "from": sender, "from_id": "user1", **body}

    write_json(path, {"name": "chat", "type": "personal_chat", "id": 1}, (row(*one) for one in rows))


def discord(path: Path, rows: Messages) -> None:
    def row(sender: str, sent: datetime, text: str) -> dict:
        author = dict.fromkeys(["id", "name", "discriminator", "nickname", "color", "isBot", "avatarUrl"], sender)
        rest = dict.fromkeys(["id", "timestampEdited", "callEndedTimestamp", "isPinned"])
        rest |= {name: [] for name in ("attachments", "embeds", "stickers", "reactions", "mentions", "inlineEmojis")}
        return {"type": "Default", "timestamp": sent.isoformat(), "content": text, "author": author, **rest}

    write_json(path, {"guild": {}, "channel": {"name": "chat"}}, (row(*one) for one in rows))


def messenger(path: Path, rows: Messages) -> None:
    def row(sender: str, sent: datetime, text: str) -> dict:
        content = text.encode().decode("latin-1")
        return {"sender_name": sender, "timestamp_ms": int(1000 * sent.timestamp()), "content": content}

    write_json(path, {"participants": []}, (row(*one) for one in rows))


def slack(path: Path, rows: Messages) -> None:
    (path / "chat").mkdir(parents=True)
    (path / "channels.json").write_text("[]")
    (path / "users.json").write_text(json.dumps([{"id": name, "name": name, "tz": "UTC"} for name in ("Ana", "Bo")]))
    for day, group in groupby(rows, lambda row: row[1].date()):
        written = [
            {"type": "message", "user": who, "ts": str(sent.timestamp()), "text": text} for who, sent, text in group
        ]
        (path / "chat" / f"{day}.json").write_text(json.dumps(written, indent=1))


def sms(path: Path, rows: Messages) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("<smses>\n")
        for sender, sent, text in rows:
            file.write(
                f'<sms protocol="0" address="+12125550102" date="{1000 * sent.timestamp():.0f}" subject="null" '
                f'type="{1 + (sender == "Bo")}" body={quoteattr(text)} toa="null" sc_toa="null" read="1" status="-1" '
                f'locked="0" date_sent="0" readable_date="{sent:%b %d, %Y %I:%M:%S %p}" contact_name="Ana" />\n'
            )
        file.write("</smses>")


def workbook(path: Path, rows: Messages) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["sender", "sent", "text", "chat"])
    for sender, sent, text in rows:
        sheet.append([sender, sent.replace(tzinfo=None), text, "chat"])
    book.save(path)


FORMATS = {
    "csv": ("a.csv", table),
    "whatsapp": ("a.txt", whatsapp),
    "telegram": ("result.json", telegram),
    "discord": ("a.json", discord),
    "messenger": ("message_1.json", messenger),
    "slack": ("slack", slack),
    "sms": ("a.xml", sms),
    "xlsx": ("a.xlsx", workbook),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--features", default="emoji,replies,links")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    options, first = parser.parse_args(), None
    for name in options.formats:
        with TemporaryDirectory() as folder:
            path, write = Path(folder, FORMATS[name][0]), FORMATS[name][1]
            write(path, messages(options.rows))
            command = ["batch", path, "-o", f"{folder}/out.csv", "--features", options.features, "--workers", "1"]
            job = subprocess.Popen([sys.executable, "-m", "textling", *command], stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(job.pid, 0)
        if status:
            sys.exit(f"The job on {name} failed.")
        seconds = usage.ru_utime + usage.ru_stime
        first = first or seconds
        print(f"{name:10} {usage.ru_maxrss / 1024:4.0f} MiB {seconds:6.1f} s {seconds / first:5.2f}", flush=True)


if __name__ == "__main__":
    main()
