"""A file of text, wherever it lies: on disk, gzipped, or in a zip archive, which is never unpacked."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

from textling.errors import TextlingError
from textling.files.tables import MOST_CHARACTERS
from textling.text.paths import StrPath

# Chats shrink about 5 times in an archive and their JSON about 30 times; a file made to exhaust its reader, 1,000.
MOST_EXPANSION = 500
MOST_UNPACKED_BYTES = 16_000_000_000

# Without its byte-order mark, UTF-16 is often valid UTF-8. A NUL stands beside each of its line ends and Latin letters.
_UTF_16 = re.compile(r"^\0|\0(?:.\0|[\r\n]|$)")
_UTF_16_LINES = 10
_AGAIN = "Save it again with the encoding UTF-8."


class Document(NamedTuple):
    """Something that can be read more than once. In an archive, `path` continues the archive's own."""

    path: Path
    open: Callable[[], Any]

    @classmethod
    def at(cls, path: StrPath) -> Self:
        """The file at `path`."""
        return cls(Path(path), partial(gzip.open if Path(path).suffix.lower() == ".gz" else open, path, "rb"))

    @contextmanager
    def text(self, errors: str = "strict") -> Iterator[IO[str]]:
        """The content as UTF-8, with its line endings."""
        try:
            with io.TextIOWrapper(self.open(), "utf-8-sig", errors, newline="") as file:
                yield file
        except UnicodeError as error:
            raise TextlingError(f"{self.path} is not UTF-8 text. {_AGAIN}") from error
        except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
            kind = "gzip" if self.path.suffix.lower() == ".gz" else "zip"
            raise TextlingError(f"{self.path} is not a whole {kind} file ({error}). Copy it again.") from error
        except OSError as error:
            raise TextlingError(f"Cannot read {self.path}: {error.strerror}.") from error

    def lines(self) -> Iterator[str]:
        """The lines, with their endings."""
        with self.text() as file:
            for place, line in enumerate(iter(partial(file.readline, MOST_CHARACTERS), "")):
                if place < _UTF_16_LINES and _UTF_16.search(line):
                    raise TextlingError(f"{self.path} is not UTF-8 text: it has NULs, as UTF-16 does. {_AGAIN}")
                if len(line) == MOST_CHARACTERS:
                    raise TextlingError(f"{self.path} has a line of {len(line):,} characters. Write one row a line.")
                yield line


def read_lines(path: StrPath) -> Iterator[str]:
    """The lines of a UTF-8 file, with their endings."""
    return Document.at(path).lines()


@contextmanager
def archived(path: Path, suffixes: tuple[str, ...]) -> Iterator[list[Document]]:
    """The documents in a zip archive whose names have one of `suffixes`."""
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise TextlingError(f"{path} is not a whole {path.suffix} file, or has a password. Save it again.") from error
    except OSError as error:
        raise TextlingError(f"Cannot read {path}: {error.strerror}.") from error
    with archive:
        members = [member for member in archive.infolist() if member.filename.lower().endswith(suffixes)]
        # Python sets no bound on what one read of the other methods unpacks.
        if any(
            one.flag_bits & 1 or one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in members
        ):
            raise TextlingError(f"{path} has a password or an unusual compression. Unpack it, and give the folder.")
        size, packed = sum(member.file_size for member in members), sum(member.compress_size for member in members)
        if size > min(MOST_UNPACKED_BYTES, max(MOST_CHARACTERS, MOST_EXPANSION * min(packed, path.stat().st_size))):
            raise TextlingError(
                f"{path} would unpack to {size:,} bytes. The limit is {MOST_EXPANSION} times the packed size, and "
                f"{MOST_UNPACKED_BYTES:,} bytes. If you trust it, unpack it yourself."
            )
        yield [Document(path / member.filename.lstrip("/"), partial(archive.open, member)) for member in members]
