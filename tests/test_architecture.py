import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import textling

PACKAGE = Path(textling.__file__).parent
LAYERS = ["errors", "text", "files", "runtime", "emoji reply links", "language_model", "evaluation", "training", "app"]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield node.module.split(".")
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def test_imports_point_one_way():
    wrong = []
    for path in PACKAGE.glob("*/**/*.py"):
        owner = path.relative_to(PACKAGE).parts[0]
        for library, *inside in imports(path):
            if library == "textling":
                target = inside[0] if inside else None
                # The top of the package exports the features, so it is above them.
                allowed = target == owner or LEVEL.get(target, LEVEL["emoji"]) < LEVEL[owner]
            else:
                allowed = library not in ("torch", "transformers") or LEVEL[owner] >= LEVEL["evaluation"]
            if not allowed:
                wrong.append((str(path.relative_to(PACKAGE)), ".".join([library, *inside])))
    assert wrong == []


USE_EVERYTHING = """
import json, os, sys

events = []
def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("socket.", "subprocess.", "os.mkdir", "os.system")):
        events.append(f"{event} {arguments[0]}")
sys.addaudithook(watch)

import textling
text = "I got the job! Pizza at 350 Fifth Avenue tomorrow? Call 212-736-3100 or see example.org"
favorites = textling.Favorites()
favorites.record("🍕")
assert textling.EmojiSuggester().suggest(text, favorites=favorites)
assert textling.ReplySuggester().suggest("I got the job!")
assert textling.Linkifier().find(text)

# Native code passes the audit hook by, so look at what the process holds too.
folder = "/proc/self/fd"
held = [os.path.realpath(entry.path) for entry in os.scandir(folder)] if os.path.isdir(folder) else []
print(json.dumps({
    "events": events,
    "sockets": [name for name in held if "socket:" in name],
    "modules": sorted({"torch", "transformers", "fastapi", "dask"} & set(sys.modules)),
    "telemetry off": os.environ["ORT_DISABLE_TELEMETRY"],
}))
"""


def test_using_the_library_opens_no_connection_imports_no_torch_and_writes_no_file(tmp_path):
    folders = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    environment = os.environ | folders | {"ORT_DISABLE_TELEMETRY": "0"}
    command = [sys.executable, "-B", "-c", USE_EVERYTHING]
    done = subprocess.run(command, cwd=tmp_path, env=environment, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"events": [], "sockets": [], "modules": [], "telemetry off": "1"}
    assert list(tmp_path.iterdir()) == []
