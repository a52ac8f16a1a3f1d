"""Retakes playground.png: `python docs/images/playground.py`.

Needs the `dev` extra, Chromium on PATH, fonts for emoji, Arabic and Japanese, and an idle machine for fair timings.
"""

import runpy
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
running_server = runpy.run_path(str(HERE.parents[1] / "benchmarks" / "local_server.py"))["running_server"]

with running_server() as server, sync_playwright() as driver:
    offline = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
    page = browser.new_page(viewport={"width": 1300, "height": 830}, device_scale_factor=1.5, locale="en-US")
    page.set_default_timeout(120_000)
    page.goto(server.url)
    for emoji in "🙌🙌🥳🥳🔥🙌😎💪":
        page.keyboard.insert_text(emoji)
    page.get_by_text("🙌 3").wait_for()
    page.reload()
    page.locator("#replies button").first.wait_for()
    page.locator(".word", has_text="Maple").click()
    page.locator("#draft").press_sequentially("Time to celebrate")
    page.locator("#words", has_text="celebrate").wait_for()
    page.locator(".entity").wait_for()
    page.screenshot(path=HERE / "playground.png", animations="disabled")
