"""The work folder beside the output: finished annotations, and the output until it is whole."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from textling.app.batch.annotate import Annotation
from textling.errors import TextlingError

_DATABASE = "progress.db"


def work_folder(output: Path) -> Path:
    """Where the job that writes `output` keeps its work."""
    return output.with_name(f"{output.name}.partial")


class Checkpoint:
    """The annotations of finished chunks. While open, it keeps other runs off the same output."""

    def __init__(self, output: Path, database: sqlite3.Connection) -> None:
        self.folder = work_folder(output)
        self.draft = self.folder / output.name
        self._output, self._database = output, database
        database.executescript("""
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            BEGIN EXCLUSIVE;
            CREATE TABLE IF NOT EXISTS job (identity TEXT, now TEXT);
            CREATE TABLE IF NOT EXISTS chunks (place INTEGER PRIMARY KEY, size INTEGER, annotations TEXT);
            COMMIT;
        """)
        self.rows: int = database.execute("SELECT COALESCE(SUM(size), 0) FROM chunks").fetchone()[0]

    def begin(self, identity: dict[str, Any], now: datetime, *, restart: bool) -> datetime:
        """Continue the job that has this `identity`, or start it. Returns the `now` with which it started."""
        saved = self._database.execute("SELECT identity, now FROM job").fetchone()
        if self.rows and not restart:
            before, current = json.loads(saved[0]), json.loads(json.dumps(identity))
            if changed := [name for name in current if before.get(name) != current[name]]:
                raise TextlingError(
                    f"{self.folder} holds part of a job that differs in: {', '.join(changed)}. "
                    "Repeat that job as it was, or add --restart to discard its work."
                )
            return datetime.fromisoformat(saved[1])
        self.discard()
        self._database.execute("INSERT INTO job VALUES (?, ?)", (json.dumps(identity), now.isoformat()))
        return now

    def load(self, place: int) -> list[Annotation] | None:
        """The annotations of a chunk, if it is finished."""
        saved = self._database.execute("SELECT annotations FROM chunks WHERE place = ?", (place,)).fetchone()
        return None if saved is None else list(json.loads(saved[0]))

    def save(self, place: int, annotations: list[Annotation]) -> None:
        """Keep the annotations of a chunk."""
        content = json.dumps(annotations, separators=(",", ":"))
        self._database.execute("INSERT INTO chunks VALUES (?, ?, ?)", (place, len(annotations), content))
        self.rows += len(annotations)

    def discard(self) -> None:
        """Forget all work."""
        self._database.executescript("DELETE FROM chunks; DELETE FROM job;")
        self.rows = 0

    def publish(self, *, overwrite: bool) -> None:
        """Move the finished draft into place, after which no work needs keeping."""
        with self.draft.open("rb+") as file:
            os.fsync(file.fileno())
        try:
            self._output.touch(exist_ok=False)
        except FileExistsError as error:
            if not overwrite:
                raise TextlingError(f"{self._output} appeared during the job. Move it, or add --overwrite.") from error
            shutil.copymode(self._output, self.draft)
        self.draft.replace(self._output)
        self.rows = 0


@contextmanager
def open_checkpoint(output: Path) -> Iterator[Checkpoint]:
    """The checkpoint for `output`. Afterwards the folder remains only if it holds work to resume from."""
    folder = work_folder(output)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(path.name != output.name and not path.name.startswith((_DATABASE, ".")) for path in folder.iterdir()):
        raise TextlingError(f"The job needs {folder} for its work, but that holds other files. Choose another output.")
    database = checkpoint = None
    try:
        database = sqlite3.connect(folder / _DATABASE, timeout=0, isolation_level=None)
        checkpoint = Checkpoint(output, database)
        yield checkpoint
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise TextlingError(f"Another job is writing {output}. Wait for it, or choose another output.") from error
        remedy = "Free some space" if isinstance(error, sqlite3.OperationalError) else "Delete that folder"
        raise TextlingError(f"Cannot keep the job's progress in {folder}: {error}. {remedy} and run again.") from error
    finally:
        if checkpoint:
            checkpoint.draft.unlink(missing_ok=True)
        if database:
            database.close()
        if checkpoint and not checkpoint.rows:
            for path in folder.glob(f"{_DATABASE}*"):
                path.unlink()
            with suppress(OSError):
                folder.rmdir()
