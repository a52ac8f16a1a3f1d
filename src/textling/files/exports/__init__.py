"""Recognises the exports of messaging apps by their content, in a file, a zip archive or a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from textling.errors import TextlingError
from textling.files.documents import Document, archived
from textling.files.exports import discord, meta, slack, sms, telegram, whatsapp
from textling.files.exports.message import Message

NO_EXPORT = (
    "is no export of WhatsApp, Telegram, Slack, DiscordChatExporter, Messenger, Instagram or SMS Backup & Restore. "
    "Where an app offers HTML or JSON, choose JSON."
)

_SUFFIXES = (".txt", ".json", ".xml")
_MISSHAPEN = (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RecursionError, OSError)
_HEAD_CHARACTERS = 32_000
_SIGNATURES = {
    ".json": {"Discord": discord.SIGNATURE, "Telegram": telegram.SIGNATURE, "Messenger": meta.SIGNATURE},
    ".xml": {"SMS Backup & Restore": sms.SIGNATURE},
}


def is_export(path: Path) -> bool:
    """Whether `path` is, or holds, an app's export."""
    with _documents(path) as documents:
        return any(_by_app(documents))


def is_export_folder(path: Path) -> bool:
    """Whether the files of a folder make sense only together."""
    slack_lists = any((path / name).exists() for name in slack.USERS) and (path / "channels.json").exists()
    return slack_lists or (path / "message_1.json").exists()


def files_of(path: Path) -> list[Path]:
    """The files on disk that are read for `path`."""
    inside = path.rglob("*") if path.is_dir() else [path]
    return [one for one in inside if one == path or (one.suffix.lower() in _SUFFIXES and one.is_file())]


def read_export(path: Path, date_order: str | None) -> Iterator[Message]:
    """The messages of all exports at `path`. `date_order` settles dates such as 03/04 where nothing else does."""
    readers: dict[str, Callable[[list[Document]], Iterator[Message]]] = {
        "WhatsApp": lambda documents: whatsapp.read(documents, date_order),
        "Telegram": telegram.read,
        "Slack": slack.read,
        "Discord": discord.read,
        "Messenger": meta.read,
        "SMS Backup & Restore": sms.read,
    }
    with _documents(path) as documents:
        found: dict[str, list[Document]] = {}
        for app, document in _by_app(documents):
            found.setdefault(app, []).append(document)
        for app, its_documents in found.items():
            try:
                yield from (message for message in readers[app](its_documents) if message.text.strip())
            except _MISSHAPEN as error:
                cause = f"a message has no {error}" if isinstance(error, KeyError) else str(error)[:300]
                raise TextlingError(f"{path} is not as {app} writes it: {cause}. Export it again.") from error


@contextmanager
def _documents(path: Path) -> Iterator[list[Document]]:
    if path.suffix.lower() == ".zip" and not path.is_dir():
        with archived(path, _SUFFIXES) as documents:
            yield documents
    else:
        # What is read from a pipe is gone.
        yield [Document.at(one) for one in files_of(path) if one.is_file()]


def _by_app(documents: list[Document]) -> Iterator[tuple[str, Document]]:
    with_days = {one.path.parent.parent for one in documents if slack.DAY.fullmatch(one.path.name)}
    workspaces = with_days & {one.path.parent for one in documents if one.path.name in slack.USERS}
    # Shorter names first, so that [part 2] comes before [part 10].
    for document in sorted(documents, key=lambda one: (one.path.parent, len(one.path.name), one.path.name)):
        path = document.path
        if path.name.startswith("._"):  # macOS keeps a file's attributes under such a name.
            continue
        is_day = path.parent.parent in workspaces and slack.DAY.fullmatch(path.name)
        if is_day or (path.parent in workspaces and path.name in slack.USERS):
            yield "Slack", document
        elif app := _app_of(document):
            yield app, document


def _app_of(document: Document) -> str | None:
    suffix = Path(document.path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _SUFFIXES:
        return None
    with document.text(errors="replace") as file:
        head = file.read(_HEAD_CHARACTERS)
    if suffix == ".txt":
        return "WhatsApp" if whatsapp.is_chat(document, head) else None
    return next((app for app, signature in _SIGNATURES[suffix].items() if signature.match(head)), None)
