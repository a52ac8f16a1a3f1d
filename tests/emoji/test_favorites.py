import multiprocessing
import pickle
import sqlite3
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from textling import Favorites, TextlingError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "favorites.db"


def test_forms_of_one_emoji_count_together():
    favorites = Favorites()
    for emoji in ["❤", "👍", "❤️", "👍🏽", "👍🏽"]:
        favorites.record(emoji)
    assert favorites.most_common() == [("👍🏽", 3), ("❤️", 2)]


@pytest.mark.parametrize("text", ["", "my secret", "🍕 secret", "🍕🍕", "\ud83d", "🏽", "★", None])
def test_text_is_refused_and_not_repeated(text):
    with pytest.raises(TextlingError) as error:
        Favorites().record(text)
    assert "secret" not in str(error.value)


def test_users_are_kept_apart(path):
    with Favorites(path, "ann") as ann:
        bob = ann.for_user("bob'; --")
        ann.record("🍕")
        bob.record("🦦")
        assert ann.users() == ["ann", "bob'; --"]
        ann.clear()
    assert path.stat().st_mode & 0o077 == 0
    assert Favorites(path, "ann").most_common() == []
    assert Favorites(path, "bob'; --").most_common() == [("🦦", 1)]


def test_another_connections_choice_is_seen_at_once(path):
    reader = Favorites(path)
    assert reader.most_common() == []
    Favorites(path).record("🍕")
    assert reader.most_common() == [("🍕", 1)]


def test_a_choice_survives_a_kill(path):
    code = "import os, sys, textling; f = textling.Favorites(sys.argv[1]); f.record('🍕'); os.kill(os.getpid(), 9)"
    assert subprocess.run([sys.executable, "-c", code, path]).returncode != 0
    assert Favorites(path).most_common() == [("🍕", 1)]


@pytest.mark.parametrize("inherited", [False, True])
def test_processes_and_threads_record_at_once(path, inherited):
    shared = Favorites(path) if inherited else None

    def record():
        with ThreadPoolExecutor(2) as pool:
            list(pool.map((shared or Favorites(path)).record, ["🍕"] * 50))

    workers = [multiprocessing.get_context("fork").Process(target=record) for _ in range(3)]
    for worker in workers:
        worker.start()
    record()
    for worker in workers:
        worker.join(60)
    assert Favorites(path).most_common() == [("🍕", 200)]


@pytest.mark.parametrize("on_disk", [False, True])
def test_pickling(path, on_disk):
    favorites = Favorites(path if on_disk else None, "ann")
    favorites.record("🍕")
    copy = pickle.loads(pickle.dumps(favorites))
    copy.record("🍕")
    assert copy.most_common() == [("🍕", 2)]


def damage(path, how):
    with Favorites(path) as favorites:
        favorites.record("🍕")
    statements = {"newer": "PRAGMA user_version = 2", "foreign": "PRAGMA application_id = 0"}
    if how in statements:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(statements[how])
    else:
        whole = path.read_bytes()
        contents = {
            "text": b"my notes\n" * 99,
            "byte": b"x",
            "cut": whole[:4096],
            "noise": whole[:4096] + b"\xff" * 4096,
        }
        path.write_bytes(contents[how])


@pytest.mark.parametrize("how", ["text", "byte", "cut", "noise", "foreign", "newer"])
def test_a_file_that_cannot_be_trusted_is_left_alone(path, how):
    damage(path, how)
    before = path.read_bytes()
    with pytest.raises(TextlingError, match="Upgrade" if how == "newer" else "left as it is"):
        Favorites(path).record("🍕")
    assert path.read_bytes() == before


def test_a_full_disk_loses_nothing_recorded(path):
    code = """
import resource, sys, textling
favorites = textling.Favorites(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
for done in range(1000):
    try:
        favorites.record('🍕')
    except textling.TextlingError as error:
        print(done, error)
        break
"""
    done, message = subprocess.check_output([sys.executable, "-c", code, path], text=True).split(" ", 1)
    assert "disk has room" in message
    assert Favorites(path).most_common() == [("🍕", int(done))]


def test_reopening_keeps_nothing_of_earlier_connections(path):
    favorites = Favorites(path)
    before = weakref.getweakrefcount(favorites._store)
    for _ in range(5):
        favorites.close()
        favorites.record("🍕")
    assert weakref.getweakrefcount(favorites._store) == before
    assert [favorite.to_dict() for favorite in favorites.most_common()] == [{"emoji": "🍕", "uses": 5}]


def test_a_cleared_user_is_in_none_of_the_files(path):
    names = [f"person-{number * 7919 % 400:03}@example.com" for number in range(400)]
    with Favorites(path) as favorites:
        for emoji in "🍕🦦🌵":
            for name in names:
                favorites.for_user(name).record(emoji)
        for name in names[::8]:
            favorites.for_user(name).clear()
            # Another process reads, since closing a file here would drop SQLite's locks on it.
            stored = subprocess.check_output(["cat", *path.parent.iterdir()])
            assert name.encode() not in stored
        assert names[1].encode() in stored
        assert len(favorites.users()) == 350


def test_clearing_says_so_when_a_reader_keeps_the_rows(path, monkeypatch):
    monkeypatch.setattr("textling.emoji.store._WAIT_SECONDS", 0.05)
    with Favorites(path, "ann") as favorites, closing(sqlite3.connect(path)) as reader:
        favorites.record("🍕")
        reader.executescript("BEGIN; SELECT * FROM favorites;")
        with pytest.raises(TextlingError, match="clear them again"):
            favorites.clear()
