"""The playground and the API reference, in headless Chromium against a real server."""

import re
import runpy
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

pytest.importorskip("fastapi")
playwright = pytest.importorskip("playwright.sync_api", reason="the playwright package is not installed")
expect = playwright.expect
expect.set_options(timeout=20_000)

running_server = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "local_server.py")["running_server"]


@pytest.fixture(scope="module")
def server():
    with running_server() as server:
        yield server


@pytest.fixture(scope="module")
def context(chromium):
    return chromium.new_context(viewport={"width": 1280, "height": 800}, locale="en-US", reduced_motion="reduce")


@pytest.fixture
def page(context, server):
    """The playground as a new user finds it. It must log no error, and ask no other server for anything."""
    page, faults = context.new_page(), []
    page.on("request", lambda request: request.url.startswith(f"{server.url}/") or faults.append(request.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(server.url)
    expect(page.locator("#replies button").first).to_be_visible()
    yield page
    page.evaluate("localStorage.clear()")
    page.close()
    assert faults == []


def receive(page, text):
    page.get_by_role("button", name="Write as Sam").click()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")
    return page.locator(".bubble").last


def selected_text(page):
    return "".join(page.locator(".selected").all_text_contents())


def test_the_panel_follows_typing_and_learns_from_taps(page):
    keys, draft = page.locator("#panel button:visible"), page.locator("#draft")
    draft.press_sequentially("pizza")
    expect(keys.first).to_have_text("🍕")
    expect(keys).to_have_count(24)
    last = keys.last.text_content()
    keys.last.click()
    expect(draft).to_have_value(f"pizza{last}")
    expect(draft).to_be_focused()
    expect(page.locator("#favorites")).to_have_text(f"{last} 1")

    page.reload()
    expect(keys.first).to_have_text(last)
    page.get_by_role("button", name="Forget").click()
    expect(page.locator("#favorites")).to_contain_text("None yet")
    expect(page.locator("#panel .favorite")).to_have_count(0)


def test_the_inspector_shows_scores_timings_and_alpha(page):
    draft, first = page.locator("#draft"), page.locator("#panel button").first
    for emoji in "🐶🔥🎉😂😂😂😂":
        page.keyboard.insert_text(emoji)
    expect(page.locator("#favorites")).to_contain_text("😂 4")
    draft.fill("pizza tonight")
    expect(page.locator("#words code")).to_have_text(["pizza", "tonight"])
    expect(page.locator("#ladder tr").first.locator("td").first).to_have_text("🍕")
    expect(page.locator("#ladder tr").last.locator("td").first).to_have_text("😂")
    for alpha, emoji in [("0.95", "😂"), ("0", "🍕")]:
        page.get_by_role("slider", name="Alpha").fill(alpha)
        expect(first).to_have_text(emoji)
        expect(page.locator("#scores li").first).to_have_text(re.compile(rf"{emoji}[\d.]+%[\d.]+%"))
    for feature in ("emoji", "replies", "links"):
        expect(page.locator(f"#time-{feature}")).to_have_text(re.compile(r"^[\d.]+ [µm]s"))


def test_a_chip_sends_its_reply_and_a_guard_offers_none(page):
    reply = page.locator("#replies button").first.text_content()
    page.locator("#replies button").first.click()
    expect(page.locator(".mine").last).to_have_text(reply)
    expect(page.locator("#replies button")).to_have_count(0)
    page.get_by_role("button", name="No canned answer").click()
    expect(page.locator("#replies")).to_contain_text("asks for a password")
    page.get_by_role("button", name="Good news").click()
    expect(page.locator("#replies button").first).to_be_visible()


def test_replies_are_asked_for_the_last_32_turns_of_the_chat_on_show(page):
    def write(*texts):
        send = "(draft, texts) => texts.forEach(text => { draft.value = text; draft.form.requestSubmit(); })"
        page.locator("#draft").evaluate(send, texts)

    def turns_sent(act):
        with page.expect_request("**/v1/replies") as sent:
            act()
        return [turn["text"] for turn in sent.value.post_data_json["turns"]]

    write(*map(str, range(30)))
    page.locator("#speaker").click()
    write("I want to kill myself")
    expect(page.locator("#replies")).to_contain_text("suicide")
    page.locator("#speaker").click()
    write("please call someone")
    page.locator("#speaker").click()
    assert turns_sent(lambda: write("Should I just do it?")) == page.locator(".bubble").all_text_contents()[-32:]
    assert turns_sent(page.get_by_role("button", name="Good news").click) == page.locator(".bubble").all_text_contents()


def test_a_tapped_word_selects_its_entity_and_markup_stays_text(page):
    text = "👨‍👩‍👧 <img src=x onerror=alert(1)> call +1 415 555 0132 please"
    bubble = receive(page, text)
    expect(bubble.locator("a[href='tel:+14155550132']")).to_have_text("+1 415 555 0132")
    expect(bubble).to_have_text(text)
    expect(bubble.locator("img")).to_have_count(0)
    bubble.get_by_text("555").click()
    expect(page.locator(".entity a")).to_have_attribute("href", "tel:+14155550132")
    assert selected_text(page) == "+1 415 555 0132"
    bubble.get_by_text("please").click()
    expect(page.locator(".entity .value")).to_have_text("please")


def test_the_keyboard_reaches_everything(page):
    press, keys = page.keyboard.press, page.locator("#panel button")
    expect(keys.nth(9)).to_be_visible()
    emoji = keys.nth(9).text_content()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        press(key)
    expect(page.locator("#draft")).to_have_value(emoji)

    for key in ("Shift+Tab", "Shift+Tab", "Enter"):
        press(key)
    expect(page.locator(".mine").last).to_have_text(emoji)
    for key in ("Shift+Tab", "Shift+Tab", *["ArrowUp"] * 4, "ArrowRight"):
        press(key)
    expect(page.locator(".entity .value")).to_have_text("Dinner")
    press("ArrowRight")
    expect(page.locator(".entity .value")).to_contain_text("19:30")
    assert selected_text(page) == "tomorrow at 7:30pm"
    press("Enter")
    expect(page.get_by_role("button", name="Copy")).to_be_focused()
    press("Escape")
    expect(page.locator(".entity")).to_have_count(0)
    expect(page.locator(".bubble").first).to_be_focused()


def test_a_narrow_screen_fits_and_opens_the_sides(page):
    page.set_viewport_size({"width": 320, "height": 568})
    receive(page, "w" * 200)
    expect(page.locator("#panel button").last).to_be_in_viewport(ratio=1)
    expect(page.locator("#ladder")).to_be_hidden()
    page.get_by_role("button", name="Inspector").click()
    expect(page.locator("#ladder")).to_be_visible()
    too_wide = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).map(node => node.id)"
    assert page.locator("html, #thread, #phone, #inspector").evaluate_all(too_wide) == []
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Sample messages").click()
    page.get_by_role("button", name="A parcel").click()
    expect(page.locator("a[data-type=tracking]")).to_be_in_viewport()


def test_the_theme_follows_the_system_until_switched(page):
    phone, light, dark = page.locator("#phone"), "rgb(255, 255, 255)", "rgb(24, 24, 35)"
    expect(phone).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(phone).to_have_css("background-color", dark)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(phone).to_have_css("background-color", light)


def test_the_api_reference_tries_a_request(page):
    page.get_by_role("link", name="API reference").click()
    expect(page.locator("section")).to_have_count(18)
    page.locator("#find_links").get_by_role("button", name="Send").click()
    expect(page.locator("#find_links pre")).to_contain_text("tel:+14155550132")


def test_the_api_reference_erases_only_the_user_who_is_named(page, server):
    url, bystanders = f"{server.url}/v1/favorites", ["ana", "ana 1", "ana!"]
    named = ["ana#1234", "ana&bo", "ana+1", "ana%21"]
    for user in bystanders + named:
        page.request.post(url, data={"user": user, "emoji": "🍕"})
    page.goto(f"{server.url}/docs")
    for user in named:
        page.locator("#forget_favourites").get_by_label("user").fill(user)
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            page.keyboard.press("Enter")
    left = [user for user in bystanders + named if page.request.get(url, params={"user": user}).json()["favorites"]]
    assert left == bystanders


def test_a_page_of_another_site_cannot_call(context, server, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
    attempts = """async (url) => {
        const post = { method: "POST", body: JSON.stringify({ user: "visitor", emoji: "🍕" }) };
        const results = await Promise.allSettled([
            fetch(url, { ...post, headers: { "content-type": "application/json" } }),
            fetch(`${url}?user=visitor`),
            fetch(url, { ...post, mode: "no-cors" }),
        ]);
        return results.slice(0, 2).map((result) => result.status);
    }"""
    assert page.evaluate(attempts, f"{server.url}/v1/favorites") == ["rejected", "rejected"]
    assert page.request.get(f"{server.url}/v1/favorites?user=visitor").json() == {"favorites": []}
    page.close()


def test_the_playground_asks_for_a_token_and_says_when_the_server_is_gone(context):
    page = context.new_page()
    with running_server("--token", "0123456789abcdef") as server:
        page.goto(server.url)
        for heading, token in [("needs its token", "mistyped"), ("is wrong", "0123456789abcdef")]:
            expect(page.get_by_role("dialog")).to_contain_text(heading)
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
        expect(page.locator("#replies button").first).to_be_visible()
    page.locator("#draft").fill("hello")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.close()
