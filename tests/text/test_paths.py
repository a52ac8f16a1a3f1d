import os

import pytest

from textling import TextlingError
from textling.text.paths import full_path, replace_folder, whole_file


def test_a_tilde_that_is_nobodys_home_is_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert full_path("~nobody-here/x", "A model").parts[-1] == "x"


@pytest.mark.parametrize("path", [3, b"model", "a\0b"])
def test_what_cannot_be_a_path_is_refused(path):
    with pytest.raises(TextlingError, match="A model is named by its path"):
        full_path(path, "A model")


@pytest.mark.parametrize(
    ("fault", "raised"), [(OSError(28, "No space"), TextlingError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, fault, raised):
    path = tmp_path / "plot.png"
    with whole_file(path) as file:
        file.write(b"old")
    with pytest.raises(raised), whole_file(path) as file:
        file.write(b"new")
        raise fault
    assert {one.name: one.read_bytes() for one in tmp_path.iterdir()} == {"plot.png": b"old"}


def test_a_failed_move_brings_the_old_folder_back(tmp_path):
    (tmp_path / "model" / "old").mkdir(parents=True)
    with pytest.raises(FileNotFoundError):
        replace_folder(tmp_path / "missing", tmp_path / "model", tmp_path / "aside")
    assert (tmp_path / "model" / "old").is_dir()


@pytest.mark.skipif(os.name != "posix", reason="It needs POSIX permissions.")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_permissions_throughout(tmp_path, mode):
    path = tmp_path / "replies.npz"
    path.touch()
    path.chmod(mode)
    with whole_file(path):
        assert [one.stat().st_mode & 0o777 for one in tmp_path.iterdir()] == [mode, mode]
    assert path.stat().st_mode & 0o777 == mode
