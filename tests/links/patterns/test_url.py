import pytest

LINKS = [
    "tickets: ⟦https://shows.example.com/2025/hall-b?row=4&seat=12#map⟧, see you there",
    "(details on ⟦https://example.org/a_(b)_c⟧)",
    "[the docs](⟦https://example.org/guide⟧) explain it",
    "**⟦https://example.org/bold⟧** and _⟦https://example.org/a_b⟧_ and `⟦https://example.org/code⟧`",
    "'⟦https://example.org/quoted⟧', “⟦https://example.org/curly⟧” and «⟦example.org/fr⟧»",
    '<a href="⟦https://example.org/x⟧">',
    "did you see ⟦https://example.org/clip⟧?! so good",
    "⟦https://example.org/clip⟧😂😂",
    "⟦https://example.org/a⟧…",
    "⟦https://example.org/a⟧,⟦https://example.org/b⟧",
    "look⟦https://example.org/glued⟧",
    "⟦HTTPS://EXAMPLE.ORG/LOUD⟧",
    "⟦http://localhost:3000/admin⟧ or ⟦http://[::1]:8080/⟧ or ⟦http://build_box.example.com⟧",
    "the router is at ⟦192.168.0.1⟧ and the printer at ⟦10.0.0.7:631/jobs⟧.",
    "try ⟦example.com:8443/login⟧ instead",
    "I found it on ⟦etsy.com⟧. Cheap too",
    "it is on ⟦example.com⟧.Thanks for asking",
    "have a look.⟦www.example.org⟧",
    "well...⟦example.org⟧ has it",
    "⟦bbc.co.uk⟧ says rain and ⟦abc.net.au⟧ agrees",
    "ordered from ⟦flipkart.in⟧ yesterday",
    "⟦amazon.de⟧ has it cheaper",
    "join ⟦zoom.us/j/5550142⟧ or ⟦meet.jit.si/lunch⟧",
    "⟦youtu.be/abc123XYZ⟧ and ⟦t.me/somegroup⟧ and ⟦wa.me/15550142⟧",
    "the crate is on ⟦docs.rs/serde⟧",
    "our shop is ⟦maple-and-oak.store⟧",
    "visit ⟦tanglewood.farm⟧ for hours",
    "⟦www.notes.md⟧",
    "⟦münchen.de⟧ und ⟦пример.рф⟧",
    "⟦https://ja.wikipedia.org/wiki/2020年の日本⟧ を見て",
    "詳しくは⟦https://example.jp/info⟧をご覧ください。",
    "詳しくは⟦https://example.jp/⟧をご覧ください。",
    "打开⟦example.cn/s?wd=天气⟧，看看",
    "请访问⟦www.example.com⟧了解详情，或者⟦example.org⟧也行",
    "ดูที่⟦example.co.th⟧นะครับ",
    "⟦https://example.kr⟧에서 확인하세요",
    "\u202a⟦https://example.org/rtl⟧\u202c شكرا \u200f⟦example.org⟧\u200f",
    "seen ⟦example.com⟧?so good",
    "⟦example.org/kim⟧'s page",
    "see ⟦www.i❤️tacos.com/menu⟧",
    "⟦https://my😀shop.com⟧ or ⟦https://i❤️tacos.example.com/menu⟧ or ⟦www.my😀shop.com⟧ or ⟦https://🥐.example.net⟧",
    "⟦https://example.com⟧😀 ⟦example.com⟧❤️.Thanks 😍⟦etsy.com⟧ look👉⟦example.org⟧ omg😂⟦www.example.org⟧",
    "<⟦https://a.example/x⟧|label> and <⟦http://example.com⟧|example.com>",
    "⟦https://example.org/a|b⟧ and Spotify:⟦https://example.org/song⟧",
    "RT @ana:⟦https://example.org⟧ #sale:⟦www.example.org⟧ site:⟦example.org⟧",
]
NOT_LINKS = [
    "run setup.py and then build.sh",
    "I attached photos.zip and holiday.mov",
    "it is in src/parser.rs and in C:\\work\\plan.ai",
    "made it back.Call me",
    "so tired.going to bed.see you",
    "thanks priya.it was lovely",
    "that was fun.love you",
    "ok.so what now",
    "good night.tc",
    "ความคืบหน้าในปท.ไทยบ้าง",
    "https://.example.com",
    "meet at 7.pm or 8.am",
    "1.do the dishes 2.go out",
    "we use ASP.NET and Node.js",
    "she has a B.Sc and an M.Tech",
    "e.g. this, i.e. that, a.k.a. the U.S.A.",
    "update to version 10.2.0.14",
    "call 22.33.44.55",
    "print(user.name) then row.id=4 and logger.info()",
    "follow @lena.photo and #example.com",
    "example.com:700000",
    "my😀shop.com",
    "javascript://example.invalid/%0Aalert(1)",
]


@pytest.mark.parametrize("marked", LINKS + NOT_LINKS)
def test_spans(check, marked):
    check("url", marked)


@pytest.mark.parametrize(
    "text",
    [
        "@ana:matrix.org, #books:matrix.org or !qWx:matrix.org",
        "matrix:u/ana:matrix.org",
        "xmpp:ana@example.com",
        "geo:0,0?q=a.com",
        "ssh://git@example.com",
        "myapp://open?next=https://example.com&code=482913",
        "magnet:?xt=urn:btih:c12f&tr=http://example.com/announce",
        "blob:https://example.com/550e8400",
    ],
)
def test_ids_and_other_uris_hold_no_link(find, text):
    assert find(f"try {text} now") == []
    assert [link.text for link in find(f"{text} example.org")] == ["example.org"]


def test_the_region_makes_its_own_zone_a_site(find):
    assert not find("blic.rs javlja")
    assert [link.text for link in find("blic.rs javlja", region="RS")] == ["blic.rs"]


@pytest.mark.parametrize(
    ("text", "value", "uri"),
    [
        ("Example.COM/Path", "https://example.com/Path", "https://example.com/Path"),
        ("10.0.0.7:631", "http://10.0.0.7:631", "http://10.0.0.7:631"),
        ("https://i❤️.ws", "https://i❤️.ws", "https://xn--i-7iq.ws"),
        ("https://ＥＸＡＭＰＬＥ.com", "https://ｅｘａｍｐｌｅ.com", "https://example.com"),
        ("https://straße.de", "https://straße.de", "https://xn--strae-oqa.de"),
    ],
)
def test_normal_form(find, text, value, uri):
    (link,) = find(text)
    assert (link.value, link.uri) == (value, uri)


@pytest.mark.parametrize(
    "url",
    [
        "https://bank.example@other.example/login",
        "https://bank@other.example",
        "https://bank.example:443@other.example",
        "https://bank.example\\@other.example",
        "https://bank.example∕login@other.example",
        "https://pаypal.example.com",
        "pаypal.com",
        "https://xn--pypal-4ve.com",
        "https://аррӏе.com",
        "https://ɡoogle.com",
        "https://pay\u200bpal.com",
        "https://example.com\u200b.other.example",
        "https://example.com/\u202egpj.exe",
        "http://3232235777/login",
        "https://bank⑴.example.com",
        "http://0xc0.0xa8.0.1",
    ],
)
def test_deceptive_links_are_found_whole_and_marked(find, url):
    (link,) = find(f"sign in at {url} today")
    assert link.text == url
    assert link.warning


@pytest.mark.parametrize(
    "url",
    [
        "https://пример.рф",
        "https://сахар.ru",
        "https://日本語のサイトabc.jp",
        "https://español.example.com",
        "https://example.org/@name",
        "https://example.org/?to=a@b.example",
        "ftp://anonymous@ftp.example.org",
    ],
)
def test_honest_links_are_not_marked(find, url):
    (link,) = find(url)
    assert (link.text, link.warning) == (url, None)


def test_a_url_too_long_to_read_is_not_linked_in_part(find):
    assert len(find("https://example.com/" + "a" * 9_000)[0].text) == 9_020
    assert not find("https://example.com/" + "a" * 20_000)
