import shutil

import pytest

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


# Playwright runs an event loop in this thread, so it must end before another module's tests need their own.
@pytest.fixture(scope="module")
def chromium():
    """A headless browser that resolves no name."""
    api = pytest.importorskip("playwright.sync_api", reason="the playwright package is not installed")
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("there is no chromium on PATH")
    with api.sync_playwright() as driver, driver.chromium.launch(executable_path=path, args=OFFLINE) as browser:
        yield browser
