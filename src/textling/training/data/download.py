"""Downloads a file: checked, and resumed where an earlier attempt stopped."""

from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from textling.errors import TextlingError
from textling.runtime.folder import file_digest
from textling.text.progress import progress_bar

_CHUNK = 1 << 16
_PATIENCE_SECONDS = 60


def download(url: str, sha256: str, folder: Path) -> Path:
    """The file at `url`, saved in `folder` under its SHA-256."""
    path = folder / sha256
    if path.exists() and file_digest(path) == sha256:
        return path
    try:
        _append(url, path)
    except (OSError, HTTPException) as error:
        # The server says so when the part on disk is already as long as its file, and that part is wrong.
        if not (isinstance(error, HTTPError) and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
            cause = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
            raise TextlingError(f"Cannot download {url}: {cause}.") from error
    if (found := file_digest(path)) != sha256:
        path.unlink()
        raise TextlingError(f"{url} has the SHA-256 {found}, not {sha256}: it was damaged, or has changed.")
    return path


def _append(url: str, path: Path) -> None:
    start = path.stat().st_size if path.exists() else 0
    request = Request(url, headers={"Range": f"bytes={start}-"} if start else {})
    with urlopen(request, timeout=_PATIENCE_SECONDS) as response:
        # A server may ignore the range, and send everything.
        start *= response.status == HTTPStatus.PARTIAL_CONTENT
        size = None if response.length is None else start + response.length
        with path.open("ab" if start else "wb") as file, progress_bar(url.rpartition("/")[2], size, start) as advance:
            while chunk := response.read(_CHUNK):
                advance(file.write(chunk))
        if response.length:
            raise ConnectionError("the connection closed early")
