"""The playground and the API reference, in headless Chromium against a real server.

The page is compared with what the server answered, so that a new model changes no test.
"""

import re
import runpy
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from textling.links import Link

pytest.importorskip("fastapi")
playwright = pytest.importorskip("playwright.sync_api", reason="the playwright package is not installed")
expect = playwright.expect
expect.set_options(timeout=20_000)

TIMING = re.compile(r"^[\d.]+.[µm]s")
TOKEN = "0123456789abcdef"

running_server = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "local_server.py")["running_server"]


@pytest.fixture(scope="module")
def server():
    with running_server() as server:
        yield server


@pytest.fixture(scope="module")
def context(chromium):
    context = chromium.new_context(viewport={"width": 1280, "height": 800}, locale="en-US", reduced_motion="reduce")
    context.clock.set_fixed_time("2025-06-10T10:00:00")
    return context


@pytest.fixture
def page(context, server):
    """The playground as a new user finds it. It must log no error, and ask no other server for anything."""
    page, faults = context.new_page(), []
    page.on("request", lambda request: request.url.startswith(f"{server.url}/") or faults.append(request.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(server.url)
    expect(page.locator("#time-replies")).to_have_text(TIMING)
    expect(page.locator("#panel button").last).to_be_visible()
    yield page
    page.evaluate("localStorage.clear()")
    page.close()
    assert faults == []


def receive(page, text):
    page.get_by_role("button", name="Write as Sam").click()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")
    return page.locator(".bubble").last


def answer_to(page, path, act, **fields):
    """What the server answers to the request with these fields that `act` makes the page send."""

    def is_meant(response):
        return response.url.endswith(f"/v1/{path}") and fields.items() <= response.request.post_data_json.items()

    with page.expect_response(is_meant) as answered:
        act()
    return answered.value.json()


def emoji_of(suggestions):
    return [suggestion["emoji"] for suggestion in suggestions]


def selected_text(page):
    return "".join(page.locator(".selected").all_text_contents())


def test_the_panel_follows_typing_and_learns_from_taps(page):
    keys, draft = page.locator("#panel button:visible"), page.locator("#draft")
    panel = emoji_of(answer_to(page, "emoji", lambda: draft.press_sequentially("pizza"), text="pizza")["emoji"])
    expect(keys).to_have_text(panel)
    assert len(panel) == 24
    keys.last.click()
    expect(draft).to_have_value(f"pizza{panel[-1]}")
    expect(draft).to_be_focused()
    expect(page.locator("#favorites")).to_have_text(f"{panel[-1]} 1")

    page.reload()
    expect(keys.first).to_have_text(panel[-1])
    page.get_by_role("button", name="Forget").click()
    expect(page.locator("#favorites")).to_contain_text("None yet")
    expect(page.locator("#panel .favorite")).to_have_count(0)


def test_the_panel_follows_the_conversation(page):
    page.locator("#restart").click()
    turns = [{"speaker": "Sam", "text": "we lost the baby"}]
    answer = answer_to(page, "emoji", lambda: receive(page, turns[0]["text"]), text="", context=turns)
    expect(page.locator("#panel button:visible")).to_have_text(emoji_of(answer["emoji"]))
    with page.expect_request(lambda sent: sent.url.endswith("/emoji") and len(sent.post_data_json["context"]) == 2):
        page.locator("#replies button").first.click()


def test_the_panel_keeps_still_between_taps_and_undo_takes_each_back(page):
    keys, draft = page.locator("#panel button"), page.locator("#draft")
    panel = emoji_of(answer_to(page, "emoji", lambda: draft.press_sequentially("hi"), text="hi")["emoji"])
    expect(keys).to_have_text(panel)
    for taps in (1, 2):
        answer_to(page, "emoji/explain", keys.last.click, text="hi" + panel[-1] * taps)
        expect(page.locator("#favorites")).to_have_text(f"{panel[-1]} {taps}")
        assert keys.all_text_contents() == panel
    page.keyboard.type("!")
    for left in (2, 1, 0):
        page.keyboard.press("ControlOrMeta+z")
        expect(draft).to_have_value("hi" + panel[-1] * left)
    expect(keys.last).not_to_have_text(panel[-1])


def test_search_follows_the_language_and_ends_with_typing(page):
    keys, search, draft = page.locator("#panel button:visible"), page.locator("#search"), page.locator("#draft")
    page.get_by_label("Language", exact=True).select_option("es-ES")
    found = answer_to(page, "emoji/search", lambda: search.fill("cohete"), query="cohete", locale="es-ES")["emoji"]
    expect(keys).to_have_text(emoji_of(found))
    search.fill(":tada:")
    with page.expect_request("**/v1/favorites") as choice:
        search.press("Enter")
    expect(draft).to_have_value("🎉")
    assert "position" not in choice.value.post_data_json
    expect(keys).to_have_text(emoji_of(answer_to(page, "emoji", lambda: page.keyboard.type("!"))["emoji"]))
    expect(search).to_have_value("")
    page.route("**/v1/emoji/search", lambda route: route.fulfill(json={"emoji": []}))
    search.fill("nothing")
    expect(page.get_by_text("No emoji found")).to_be_visible()
    search.press("Escape")
    expect(keys).to_have_count(24)


def test_the_inspector_shows_scores_timings_and_alpha(page):
    for emoji in "🐶😂😂":
        page.keyboard.insert_text(emoji)
    expect(page.locator("#favorites")).to_contain_text("😂 2")
    write = partial(page.locator("#draft").fill, "pizza tonight")
    rung = answer_to(page, "emoji/explain", write, text="pizza tonight", alpha=0.9)
    expect(page.locator("#words code")).to_have_text(rung["words"])
    expect(page.locator("#ladder tr").last.locator("td")).to_have_text(emoji_of(rung["suggestions"]))
    for alpha in (0.95, 0):
        slide = partial(page.get_by_role("slider", name="Alpha").fill, str(alpha))
        panel = emoji_of(answer_to(page, "emoji", slide, alpha=alpha)["emoji"])
        expect(page.locator("#panel button")).to_have_text(panel)
        expect(page.locator("#scores li").first).to_have_text(re.compile(rf"{panel[0]}[\d.]+%[\d.]+%"))
    for feature in ("emoji", "replies", "links"):
        expect(page.locator(f"#time-{feature}")).to_have_text(TIMING)


def test_a_chip_sends_its_reply_and_nothing_of_the_last_message_stays(page):
    reply = page.locator("#replies button").first.text_content()
    page.locator("#replies button").first.click()
    expect(page.locator(".mine").last).to_have_text(reply)
    expect(page.locator("#replies button")).to_have_count(0)
    page.get_by_role("button", name="No canned answer").click()
    expect(page.locator("#replies")).to_contain_text("asks for a password")
    expect(page.locator("#findings")).to_contain_text("credentials")
    page.locator("#draft").fill("no, write to kim@example.com")
    page.keyboard.press("Enter")
    expect(page.locator("#findings td:first-child")).to_have_text(["email", "redacted"])
    expect(page.locator("#findings")).to_contain_text("no, write to [EMAIL]")
    expect(page.locator("#replies")).to_be_empty()
    expect(page.locator("#time-replies")).to_have_text("–")
    page.get_by_role("button", name="Clear the chat").click()
    expect(page.locator("#findings")).to_be_empty()
    expect(page.locator("#time-links")).to_have_text("–")


def test_a_group_names_its_speakers(page):
    page.get_by_role("button", name="Add Ana").click()
    page.keyboard.insert_text("Sam, when do you start?")
    with page.expect_response("**/v1/replies") as answered:
        page.keyboard.press("Enter")
    asked, answer = answered.value.request.post_data_json, answered.value.json()
    assert [turn["speaker"] for turn in asked["turns"]] == ["Sam", asked["me"], "Sam", "Ana"]
    expect(page.locator(".contact")).to_contain_text(f"They call you {asked['me']}")
    expect(page.locator(".message small:visible")).to_have_text(["Sam", "Sam", "Ana"])
    expect(page.locator("#replies")).to_contain_text(answer["reason"] or answer["replies"][0]["text"])
    for name in ("Me", "Sam", "Ana"):
        page.locator("#speaker").click()
        expect(page.locator("#speaker")).to_have_text(name)


def test_actions_save_an_event_open_and_copy(page):
    chips = page.locator("#actions > *")
    page.get_by_role("button", name="A plan that changes").click()
    expect(chips.first).to_have_text(re.compile(r"DinnerFri, Jun 13, 8:00\sPM"))
    with page.expect_download() as saved:
        chips.first.click()
    assert b"SUMMARY:Dinner\r\n" in saved.value.path().read_bytes()
    page.get_by_role("button", name="Travel").click()
    expect(chips.filter(has_text="Call")).to_have_attribute("href", "tel:+14155550132")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="A one-time code").click()
    page.get_by_role("button", name="Copy 482913").click()
    expect(chips).to_have_text(["Copied"])
    assert page.evaluate("navigator.clipboard.readText()") == "482913"


def test_a_long_paste_is_kept_whole_and_its_limit_is_told(page):
    draft, words = page.locator("#draft"), "la " * 3000 + "end"
    page.keyboard.insert_text(words * 2)
    page.keyboard.press("Enter")
    expect(page.locator("#too-long")).to_contain_text("18,006 characters. Shorten it to 10,000")
    expect(draft).to_have_value(words * 2)
    draft.fill(words)
    page.keyboard.press("Enter")
    expect(page.locator(".bubble").last).to_have_text(words)
    expect(page.locator("#too-long")).to_be_empty()


def test_numbers_keep_their_order_in_right_to_left_text(page):
    words = "اتصل بي على "
    for number in ("+20 100 123 4567", "+٢٠ ١٠٠ ١٢٣ ٤٥٦٧"):
        found = {"links": [Link(len(words), len(words + number), number, "phone", 1.0, number).to_dict()]}
        page.route("**/v1/links", lambda route, _, found=found: route.fulfill(json=found))
        page.keyboard.insert_text(words + number)
        page.keyboard.press("Enter")
        link = page.locator(".bubble").last.locator("a")
        expect(link).to_have_text(number)
        lefts = link.locator("span").evaluate_all("pieces => pieces.map(one => one.getBoundingClientRect().left)")
        assert lefts == sorted(lefts)
        expect(page.locator(".bubble").last).to_have_css("direction", "rtl")


def test_dates_are_shown_in_words_and_read_in_the_chosen_language(page):
    receive(page, "It is on 04/05/2001, or June 3 2001 3-5pm EST")
    dates = page.locator("#findings tr", has_text="datetime").locator("td:nth-child(2)")
    expect(dates).to_have_text(["Thu, Apr 5, 2001", re.compile(r"^Sun, Jun 3, 2001, 3:00\s–\s5:00\sPM UTC-04:00$")])
    page.get_by_label("Language", exact=True).select_option("en-GB")
    expect(dates.first).to_have_text("Fri, May 4, 2001")
    links = answer_to(page, "links", page.get_by_role("button", name="Deutsch").click, locale="de-DE")["links"]
    expect(page.locator(".bubble a")).to_have_text([link["text"] for link in links])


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
    assert turns_sent(page.get_by_role("button", name="Bad news").click) == page.locator(".bubble").all_text_contents()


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
    emoji = keys.nth(9).text_content()
    for key in (*["Tab"] * 3, "ArrowDown", "ArrowRight", "Enter", "Enter"):
        press(key)
    expect(page.locator("#draft")).to_have_value(emoji * 2)

    for key in (*["Shift+Tab"] * 4, "Enter"):
        press(key)
    expect(page.locator(".mine").last).to_have_text(emoji * 2)
    expect(page.locator("#time-links")).to_have_text(TIMING)
    for key in (*["Shift+Tab"] * (2 + page.locator("#actions > *").count()), *["ArrowUp"] * 3, "ArrowRight"):
        press(key)
    expect(page.locator(".entity .value")).to_have_text("Dinner")
    press("ArrowRight")
    expect(page.locator(".entity .value")).to_contain_text("7:30")
    assert selected_text(page) == "tomorrow at 7:30pm"
    press("Enter")
    expect(page.get_by_role("button", name="Copy")).to_be_focused()
    press("Escape")
    expect(page.locator(".entity")).to_have_count(0)
    expect(page.locator(".bubble").first).to_be_focused()


def test_a_narrow_screen_fits_and_opens_the_sides(page):
    page.set_viewport_size({"width": 320, "height": 568})
    assert page.locator("#thread").bounding_box()["height"] > 150
    receive(page, "w" * 200)
    expect(page.locator("#panel button").last).to_be_in_viewport(ratio=1)
    expect(page.locator("#ladder")).to_be_hidden()
    page.get_by_role("button", name="Inspector").click()
    expect(page.locator("#ladder")).to_be_visible()
    too_wide = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).map(node => node.id)"
    assert page.locator("html, #thread, #phone, #inspector").evaluate_all(too_wide) == []
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Sample chats").click()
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


def test_the_api_reference_tries_a_request_and_shows_only_its_answer(page):
    page.get_by_role("link", name="API reference").click()
    expect(page.locator("section")).to_have_count(18)
    links = page.locator("#find_links")
    expect(links.get_by_role("row", name="until")).to_contain_text("The end of a range")
    assert page.locator("td").evaluate_all("cells => cells.every(cell => cell.innerText != cell.lastChild.innerText)")
    links.get_by_role("button", name="Send").click()
    expect(links.locator("pre")).to_contain_text("tel:+14155550132")
    links.get_by_label("Request body").fill("{}")
    expect(links.locator("pre")).to_be_hidden()
    expect(links.locator("output")).to_be_empty()


def test_a_link_reaches_its_operation_and_an_error_shows_whole(context, server):
    with context.new_page() as page:
        page.goto(f"{server.url}/docs#suggest_actions")
        actions = page.locator("#suggest_actions")
        expect(actions.get_by_role("heading", name="/v1/actions")).to_be_in_viewport()
        actions.get_by_label("Request body").fill('{"turns": null, "k": "3", "types": "url"}')
        actions.get_by_role("button", name="Send").click()
        expect(actions.locator("pre")).to_contain_text("k: Give a whole number")
        fits = "box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight"
        assert actions.locator("pre").evaluate(fits)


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


def test_the_playground_asks_for_a_token_and_outlives_the_server(context):
    with context.new_page() as page:
        dialog, alert = page.get_by_role("dialog"), page.get_by_role("alert")
        with running_server("--token", TOKEN) as server:
            page.goto(server.url)
            page.get_by_label("Token").fill(TOKEN)
            page.keyboard.press("Escape")
            expect(alert).to_contain_text("needs its token")
            expect(dialog).to_have_count(0)
            assert page.evaluate("sessionStorage.length") == 0
            alert.get_by_role("button").click()
            for heading, token in [("needs its token", "mistyped"), ("is wrong", TOKEN)]:
                expect(dialog).to_contain_text(heading)
                page.get_by_label("Token").fill(token)
                page.keyboard.press("Enter")
            expect(page.locator("#time-replies")).to_have_text(TIMING)
            expect(page.locator("#scores li").first).to_be_visible()
        bubble = receive(page, "see example.com")
        expect(alert).to_contain_text("does not answer")
        expect(page.locator("#replies *, #findings *, #scores *")).to_have_count(0)
        with running_server("--token", TOKEN, "--port", str(server.port)):
            expect(bubble.get_by_role("link")).to_have_text("example.com")
            expect(alert).to_be_hidden()
            expect(page.locator("#replies *").first).to_be_visible()
            expect(page.locator("#scores li").first).to_be_visible()
