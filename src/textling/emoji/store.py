"""The SQLite database behind favourites."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from textling.errors import TextlingError, check_format

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"TXfv")
_WAIT_SECONDS, _RETRY_SECONDS = 30, 0.005
_SCHEMA = """
CREATE TABLE favorites (
    user TEXT NOT NULL,
    emoji TEXT NOT NULL,      -- fully qualified, with its skin tone
    count INTEGER NOT NULL,
    last INTEGER NOT NULL,    -- which of the user's choices, counting from 1, was the latest of this emoji
    weight REAL NOT NULL,     -- the count with older choices faded, as it stood at that choice
    PRIMARY KEY (user, emoji)
) WITHOUT ROWID
"""

Result = TypeVar("Result")


class Store:
    """One connection, shared by threads, to a file or to memory."""

    _cursor: sqlite3.Cursor
    _close_connection: Callable[[], object]

    def __init__(self, path: Path | None, contents: bytes | None = None) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._changes = 0
        with _registry_lock:
            _stores.add(self)
        self.use(lambda connection: connection.deserialize(contents) if contents else None)

    def use(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        """Run `action` with the connection to itself. While another program holds the file, other threads go on."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            with self._lock:
                try:
                    return action(self._connection or self._open())
                except (sqlite3.Error, OSError) as error:
                    if not _is_busy(error) or time.monotonic() > deadline:
                        raise self._explained(error) from error
            time.sleep(_RETRY_SECONDS)

    def read(self, query: str, parameters: tuple[Any, ...] = ()) -> list[Any]:
        """The rows of a query."""
        return self.use(lambda connection: connection.execute(query, parameters).fetchall())

    def write(self, change: Callable[[sqlite3.Connection], object]) -> None:
        """Run `change` in one transaction, which is on disk when this returns."""

        def transaction(connection: sqlite3.Connection) -> None:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                change(connection)
            self._changes += 1

        self.use(transaction)

    def purge(self) -> None:
        """Rewrite the file and empty its log, since both keep stale copies of deleted rows."""
        if self.path:
            # A large file takes a while, so this connection is left free for readers.
            with closing(Store(self.path)) as other:
                other.read("VACUUM")
                other.use(_empty_the_log)

    def revision(self) -> tuple[int, int]:
        """A value that changes whenever this or any other process writes."""
        return self._changes, self.use(self._data_version) if self.path else 0

    def close(self) -> None:
        """Close the file; the next use opens it again."""
        with self._lock:
            self._disconnect()

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.path, None if self.path else self.use(sqlite3.Connection.serialize))

    def _data_version(self, _: sqlite3.Connection) -> int:
        # Every suggestion asks, and a cursor that is kept answers sooner than a new one.
        return int(self._cursor.execute("PRAGMA data_version").fetchall()[0][0])

    def _disconnect(self) -> None:
        if self.path and self._connection:
            self._close_connection()
            self._connection = None
            self._changes += 1

    def _open(self) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Only a new file is opened here: closing a second descriptor would drop SQLite's locks on it.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
        connection = sqlite3.connect(self.path or ":memory:", timeout=0, isolation_level=None, check_same_thread=False)
        try:
            if self._is_empty(connection):
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    # Another process may have been first.
                    if self._is_empty(connection):
                        connection.execute(_SCHEMA)
                        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
        except BaseException:
            connection.close()
            raise
        self._connection, self._cursor = connection, connection.cursor()
        self._close_connection = weakref.finalize(self, connection.close)
        return connection

    def _is_empty(self, connection: sqlite3.Connection) -> bool:
        """Raises unless the database is empty or a sound one of ours, so that nothing else is ever written to."""
        # SQLite takes a file of one byte for an empty database.
        stub = self.path is not None and self.path.stat().st_size == 1
        query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        with closing(connection.execute(query)) as cursor:
            application, version, tables = cursor.fetchone()
        if not (application or version or tables or stub):
            return True
        if application != _APPLICATION_ID:
            raise TextlingError(f"{self.path} is not a favourites file, and was left as it is. Choose another path.")
        check_format(self.path, version, FORMAT_VERSION)
        if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError("it fails its integrity check")
        return False

    def _explained(self, error: Exception) -> TextlingError:
        if isinstance(error, sqlite3.OperationalError | OSError):
            return TextlingError(
                f"Cannot use the favourites file {self.path}: {error}. "
                "Check that it can be written, that the disk has room, and that no other program holds it."
            )
        return TextlingError(
            f"{self.path} is damaged or is not a favourites file ({error}), and was left as it is. "
            "Restore it from a backup, or move it away to start afresh."
        )


def _is_busy(error: Exception) -> bool:
    return isinstance(error, BlockingIOError) or getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def _empty_the_log(connection: sqlite3.Connection) -> None:
    # Waiting inside SQLite keeps new writers out, who could otherwise always be first.
    connection.execute("PRAGMA busy_timeout = 100")
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
        raise BlockingIOError("a reader keeps deleted rows in its log, so clear them again")


# A connection to a file must not cross a fork, nor may a lock that another thread holds.
_stores: weakref.WeakSet[Store] = weakref.WeakSet()
_registry_lock = threading.Lock()


def _before_fork() -> None:
    _registry_lock.acquire()
    for store in _stores:
        store._lock.acquire()
        store._disconnect()


def _after_fork() -> None:
    for store in _stores:
        store._lock.release()
    _registry_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
