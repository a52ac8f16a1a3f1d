import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from textling import ReplySuggester
from textling.reply.intents import INTENTS
from textling.reply.model import Reading, open_model
from textling.runtime.folder import ModelFolder

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(scope="session")
def suggester():
    return ReplySuggester()


@pytest.fixture(scope="session")
def rules_only():
    """A tiny model that has no guard head, so that it declines by the rules alone."""
    return ReplySuggester(RELEASED / "paper")


@pytest.fixture(scope="session")
def believing():
    """Makes a suggester of the bundled replies, whose network is replaced by given chances of the situations."""
    model = open_model(ModelFolder(None, "reply"))
    names, guards = list(model.folder.json(INTENTS)["situations"]), model.folder.settings["guard_classes"]

    def make(options=(), **chances):
        situations, verdict = (np.array([chances.get(n, 0) for n in some], np.float32) for some in (names, guards))
        reading = Reading(
            np.ones(384, np.float32), situations, np.eye(32, dtype=np.float32)[0], [(0, verdict)], lambda: options
        )
        model.read = lambda *_: reading
        return ReplySuggester.of(model)

    return make


@pytest.fixture
def edited(tmp_path):
    """Makes a copy of a tiny model with some entries of its guards.json replaced."""

    def make(**entries):
        shutil.copytree(RELEASED / "paper", tmp_path / "edited", dirs_exist_ok=True)
        path = tmp_path / "edited/guards.json"
        path.write_text(json.dumps(json.loads(path.read_bytes()) | entries))
        return tmp_path / "edited"

    return make
