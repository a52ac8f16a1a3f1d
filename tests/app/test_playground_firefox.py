"""The playground's main path in a stock Firefox, which Playwright cannot drive."""

import runpy
import shutil
import sys
from pathlib import Path

import pytest

pytest.importorskip("fastapi")
pytest.importorskip("selenium")
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

running_server = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "local_server.py")["running_server"]


@pytest.fixture
def firefox():
    """A headless browser that resolves no name. Given both paths, Selenium downloads nothing."""
    path, driver = shutil.which("firefox") or shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (path and driver):
        pytest.skip("firefox and geckodriver are not both on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = path
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("intl.accept_languages", "en-US")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1300, 950)
        browser.implicitly_wait(20)
        yield browser


def test_the_main_path(firefox):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def expect(selector, text):
        read = "const node = document.querySelector(arguments[0]); return node?.value ?? node?.textContent"
        WebDriverWait(firefox, 20, 0.1).until(lambda _: firefox.execute_script(read, selector) == text, selector)

    with running_server() as server:
        firefox.get(server.url)
        reply = find("#replies button").get_property("textContent")
        find("#replies button").click()
        expect(".mine:last-child .bubble", reply)

        find("#draft").send_keys("yay")
        find("#search").send_keys(":tada:", Keys.ENTER)
        expect("#draft", "yay🎉")
        find("#panel button").click()
        expect("#draft", "yay🎉🎉")
        expect("#favorites", "🎉 2")
        modifier = Keys.COMMAND if sys.platform == "darwin" else Keys.CONTROL
        for left in ("yay🎉", "yay"):
            ActionChains(firefox).key_down(modifier).send_keys("z").key_up(modifier).perform()
            expect("#draft", left)

        firefox.find_element("xpath", "//b[.='Travel']").click()
        expect("#actions a[href='tel:+14155550132']", "📞Call +1 415 555 0132")
        find("a[data-type=phone] .word").click()
        expect(".entity .value", "+14155550132")
        assert not find("#problem").is_displayed()

        firefox.get(f"{server.url}/docs#find_links")
        assert 0 <= firefox.execute_script("return arguments[0].getBoundingClientRect().top", find("#find_links")) < 50
        find("#find_links button").click()
        assert "tel:+14155550132" in find("#find_links pre:not([hidden])").get_property("textContent")
