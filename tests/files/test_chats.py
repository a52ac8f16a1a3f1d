"""Chat exports. The names and messages are invented."""

import json
import zipfile
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import TextlingError, read_chat
from textling.evaluation.reply_data import read_conversations
from textling.files import data_files, file_kind
from textling.files.exports import json_stream, ordering, sms

NOON = datetime(2026, 3, 14, 12, tzinfo=UTC)
UNIX = int(NOON.timestamp())
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".zip"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, text in content.items():
                    archive.writestr(member, text if isinstance(text, str) else json.dumps(text))
        else:
            path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    return save


def said(path, **options):
    return [(message.sender, message.text) for message in read_chat(path, **options)]


def times(path, **options):
    return [message.to_dict()["sent"] for message in read_chat(path, **options)]


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/26, 9:05\u202fPM -",
        "14/03/2026, 21:05 -",
        "14.03.26, 9:05 abends -",
        "14/3/26, 9:05 p.\u00a0m. -",
        "14-03-2026 21:05 -",
        "14/03/26 21.05 -",
        "14.3.2026 klo 21.05 -",
        "14. 3. 2026. 21:05 -",
        "14.03.2026 г., 21:05 ч. -",
        "14.03.2026 ÖS 9:05 -",
        "2026-03-14, 21 h 05 -",
        "2026/3/14 晚上9:05 -",
        "2026/03/14 午後9:05 -",
        "2026. 3. 14. 오후 9:05 -",
        "\u200f١٤\u200f/٣\u200f/٢٠٢٦، ٩:٠٥ م -",
        "14/3/26, रात 9:05 -",
        "14.3.26, 9:05 e pasdites -",
        "14/3/69 21:05 -",
        "[14/03/2026 à 21:05:00]",
        "[14/3/2569 BE, 21:05:00]",
        "[3/14/26, 9:05:00 PM]",
        "14.03.26 21:05:00:",
    ],
)
def test_whatsapp_times_in_many_locales(save, stamp):
    (message,) = read_chat(save("chat.txt", f"{stamp} Ana: at 10:30: ok\n"))
    assert message == ("Ana", datetime(2026, 3, 14, 21, 5), "at 10:30: ok", "chat")


@pytest.mark.parametrize(
    ("clock", "hour"), [("12:05 AM", 0), ("12:05 pm", 12), ("凌晨12:05", 0), ("中午12:05", 12), ("1:05 nachts", 1)]
)
def test_twelve_hour_clocks(save, clock, hour):
    assert times(save("a.txt", f"2026/3/14 {clock} - Ana: hi")) == [f"2026-03-14T{hour:02}:05:00"]


def test_day_and_month_are_told_by_the_dates_then_by_the_locale_and_never_guessed(save):
    def chat(*dates):
        return save("a.txt", "".join(f"{date}, 10:00 - Ana: hi\n" for date in dates))

    assert times(chat("03/04/26", "13/04/26"), locale="en-US")[0][:10] == "2026-04-03"
    assert times(chat("12/04/26", "01/05/26"))[0][:10] == "2026-04-12"
    assert times(chat("03.04.26"))[0][:10] == "2026-04-03"
    for locale, day in [("en-GB", "2026-04-03"), ("en-US", "2026-03-04"), ("en-DE", "2026-04-03")]:
        assert times(chat("03/04/26"), locale=locale)[0][:10] == day
    with pytest.raises(TextlingError, match=r"'03/04/26' has the day or the month first.*--locale"):
        times(chat("03/04/26"))
    with pytest.raises(TextlingError, match="line 2: '04/14/26, 10:00'"):
        times(chat("13/04/26", "04/14/26"))


def test_whatsapp_on_android(save):
    lines = [
        'Ana created group "Trip: Rome"',
        "Ana: one\n\nnote: two\n[1/2/26, 10:00:00] Cy: pasted",
        "Bo: <Multimedia omitido>",
        "Bo: <Без медиафайлов>\ncaption",
        "Bo: IMG-20260314-WA0001.jpg (arquivo anexado)\nanother",
        "Bo: \u200eplan.pdf (Datei angehängt)\nplan.pdf",
        "Bo: Se eliminó este mensaje.",
        "Bo: null",
        "\u202a+44 7700 900123\u202c: @\u2068Bo\u2069 fine <Se editó este mensaje.>",
        "Ana: <3",
        "Ana: <grin>",
        "Ana: example.com (my site)",
    ]
    path = save("WhatsApp Chat with Trip.txt", "".join(f"14/03/2026, 10:00 - {line}\n" for line in lines))
    assert said(path) == [
        ("Ana", "one\n\nnote: two\n[1/2/26, 10:00:00] Cy: pasted"),
        ("Bo", "caption"),
        ("Bo", "another"),
        ("+44 7700 900123", "@Bo fine"),
        *(("Ana", text) for text in ("<3", "<grin>", "example.com (my site)")),
    ]
    assert next(read_chat(path)).chat == "Trip"


def test_whatsapp_on_iphone(save):
    stamp = "[14/03/2026, 10:00:00]"
    lines = [
        f"{stamp} Trip: \u200eLes messages sont chiffrés.",
        f"{stamp} ~\u202fAna: one\ntwo \u200e<This message was edited>",
        f"\u200e{stamp} Bo: \u200eimage absente",
        f"\u200e{stamp} Bo: look \u200e<attached: 1.jpg>",
        f"\u200e{stamp} Bo: plan.pdf • \u200e3 pages \u200edocument omitted",
    ]
    files = {"_chat.txt": "\r\n".join(lines), "notes.txt": "attached", "__MACOSX/.__chat.txt": "\0", "1.jpg": ""}
    path = save("WhatsApp Chat - Trip.zip", files)
    assert [(one.sender, one.text, one.chat) for one in read_chat(path)] == [
        ("Ana", "one\ntwo", "Trip"),
        ("Bo", "look", "Trip"),
    ]


@quick
@given(st.lists(st.text("ab1:/-, [\n😀", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5))
def test_whatever_is_written_in_whatsapp_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "_chat.txt"
    path.write_bytes("".join(f"14/03/2026, 10:00 - Ana: {text}\n" for text in texts).encode())
    assert said(path) == [("Ana", text) for text in texts]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "14/03/2026 10:30 - dentist: bring the card\nhello\nsee you"),
        ("a.txt", "14/03/2026 10:30 - dentist\n15/03/2026 10:30 - vet"),
        ("a.json", {"text": "hi", "type": "note", "messages": []}),
    ],
)
def test_other_files_are_not_taken_for_exports(save, name, content):
    assert file_kind(save(name, content)) != "export"


def test_telegram_with_one_chat_or_all(save):
    def message(text, **more):
        return {"type": "message", "date": "2026-03-14T17:30:00", "date_unixtime": str(UNIX), "text": text} | more

    def chat(number):
        messages = [
            message("", type="service"),
            message(
                ["see ", {"type": "text_link", "text": "this", "href": "https://a.example"}, ""], **{"from": "Sam"}
            ),
            message("", photo="1.jpg"),
            message("bye", **{"from": None}),
        ]
        return {"name": "Sam", "type": "personal_chat", "id": number, "messages": messages}

    one = save("one/result.json", chat(1))
    assert said(one.parent) == [("Sam", "see this"), ("Deleted Account", "bye")]
    assert times(one)[0] == "2026-03-14T17:30:00+05:30"
    saved = {"type": "saved_messages", "id": 3, "messages": [message("milk")]}
    account = {"about": "Your Telegram data", "chats": {"list": [chat(1), saved]}, "left_chats": {"list": [chat(2)]}}
    chats = [message.chat for message in read_chat(save("all.json", account))]
    assert chats == ["Sam", "Sam", "Saved Messages", "Sam (2)", "Sam (2)"]


def discord(*messages):
    author = {"name": "ana1", "nickname": "Ana", "roles": [{"name": "admin"}]}
    usual = {"type": "Default", "timestamp": "2026-03-14T08:00:00.12-04:00", "author": author}
    return {"guild": {}, "channel": {"id": "1", "name": "general"}, "messages": [usual | one for one in messages]}


def test_discord(save):
    messages = [{"type": "GuildMemberJoin", "content": "Joined."}, {"content": ""}, {"type": "Reply", "content": "🎉"}]
    (message,) = read_chat(save("a.json", "\ufeff" + json.dumps(discord(*messages))))
    assert message.to_dict() == {"sender": "Ana", "sent": "2026-03-14T08:00:00-04:00", "text": "🎉", "chat": "general"}


@quick
@given(st.text(["a", "\\", "u", "d", "8", "🎉", "é", '"']), st.integers(1, 14))
def test_json_may_be_cut_anywhere_and_half_an_emoji_spoils_only_itself(tmp_path_factory, text, chunk):
    path = tmp_path_factory.getbasetemp() / "discord.json"
    path.write_text(json.dumps(discord({"content": f"\udc00{text}\\ud83d\ud83d{text}"})))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK_CHARACTERS", chunk)
        assert said(path) == [("Ana", f"\ufffd{text}\\ud83d\ufffd{text}")]


def test_messenger_and_instagram(save):
    def part(*messages):
        def garbled(text):
            return text.encode().decode("latin-1")

        rows = [
            {"sender_name": garbled("Zoë Li"), "timestamp_ms": 1000 * (UNIX + time), "content": garbled(text)} | more
            for time, text, more in messages
        ]
        return {"participants": [], "messages": rows, "title": garbled("Café")}

    newer = part(
        (9, "Zoë hat einen Anhang gesendet.", {"share": {"link": "https://a.example"}}),
        (8, "Zoë Li left the group.", {}),
        (7, "Anruf", {"call_duration": 0}),
        (6, "Liked a message", {}),
        (5, "Zoë Li here, from next door.", {}),
    )
    older = part((1, "second", {}), (1, "first 🎉", {}))
    encrypted = {
        "participants": ["Zoë"],
        "threadName": "Zoë",
        "messages": [{"senderName": "Zoë", "timestamp": 1000 * UNIX, "text": "olá", "isUnsent": False}],
    }
    files = {
        "inbox/a/message_1.json": newer,
        "inbox/a/message_2.json": older,
        "z/Zoë_1.json": encrypted,
        "ads.json": {},
    }
    messages = list(read_chat(save("facebook.zip", files)))
    assert [(one.sender, one.text, one.chat) for one in messages] == [
        *(("Zoë Li", text, "Café") for text in ("first 🎉", "second", "Zoë Li here, from next door.")),
        ("Zoë", "olá", "Zoë"),
    ]
    assert messages[0].sent == NOON + timedelta(seconds=1)


def test_slack_as_a_folder_or_an_archive(save):
    texts = {
        "<@U2> <!here> see <https://a.example?a&amp;b> in <#C1|food>": "@Bo @here see https://a.example?a&b in #food",
        "<https://a.example|this> &amp;lt; &lt;3": "this &lt; <3",
        ":+1::skin-tone-4: :woman-shrugging::skin-tone-2: :flag-de:": "👍🏽 🤷🏻‍♀️ 🇩🇪",
        ":our_own: 1:100:2": ":our_own: 1:100:2",
    }
    day = [{"user": "U1", "ts": f"{UNIX}.00{place}", "text": text} for place, text in enumerate(texts)]
    files = {
        "users.json": [{"id": "U1", "tz": "Asia/Tokyo", "profile": {"real_name": "Ana"}}, {"id": "U2", "name": "Bo"}],
        "channels.json": [],
        "food/2026-03-14.json": [{"subtype": "channel_join", "user": "U2", "ts": "1", "text": "joined"}, *day[::-1]],
    }
    folder = [save(f"slack/{name}", content) for name, content in files.items()][0].parent  # noqa: RUF015
    assert data_files([folder]) == [folder]
    for path in (folder, save("slack.zip", files)):
        assert said(path) == [("Ana", shown) for shown in texts.values()]
        assert times(path)[0] == "2026-03-14T21:00:00+09:00"


def backup(*elements):
    return f"<?xml version='1.0' encoding='UTF-8' ?>\n<smses>\n{''.join(elements)}</smses>"


@pytest.mark.parametrize("chunk", [1, 7, 1000])
def test_sms_backup(save, monkeypatch, chunk):
    monkeypatch.setattr(sms, "_CHUNK_CHARACTERS", chunk)
    path = save(
        "sms.xml",
        backup(
            f'<sms address="07700 900123" date="{UNIX}003" type="2" body="&#55356;&#57225;&#10;&amp;#1;"/>',
            f'<sms address="07700 900123" date="{UNIX}004" type="3" body="a draft" contact_name="Bo"/>',
            f'<sms address="Bank" date="{UNIX}001" type="1" body="null" contact_name="(Unknown)"/>',
            f'<mms address="+447700900123~+447700900456" date="{UNIX}002" msg_box="1"><parts>',
            '<part ct="application/smil" text="&lt;smil/&gt;"/><part ct="text/plain" text="hi all"/></parts>',
            '<addrs><addr address="+447700900123" type="137"/></addrs></mms>',
        ),
    )
    assert [(one.sender, one.text, one.chat) for one in read_chat(path)] == [
        ("Bank", "null", "Bank"),
        ("Bo", "hi all", "+447700900456, Bo"),
        ("me", "🎉\n&#1;", "Bo"),
    ]


@pytest.mark.parametrize(
    ("readable", "sent"),
    [
        ("Mar 14, 2026 8:00:00\u202fAM", "2026-03-14T08:00:00-04:00"),
        ("14.03.2026 17:45:00", "2026-03-14T17:45:00+05:45"),
        ("2026年3月14日 下午8:00:00", "2026-03-14T20:00:00+08:00"),
        ("15/03/2026 1:00:00 am", "2026-03-15T01:00:00+13:00"),
        ("Mar 14, 2026 2:00:00 AM", "2026-03-14T02:00:00-10:00"),
    ],
)
def test_an_sms_has_the_phones_time(save, readable, sent):
    element = f'<sms address="1" date="{UNIX}000" type="1" body="hi" readable_date="{readable}"/>'
    assert times(save("a.xml", backup(element))) == [sent]


def test_what_someone_put_in_angle_brackets_is_no_media(save):
    stock = ["<Media omitted>", "<Medya dahil edilmedi>", "<Video note omitted>", "<Mídia oculta>", "<Без медиафайлов>"]
    written = ["<Insert joke here>", "<Sighs deeply>", "<Some time later>"]
    chat = save("WhatsApp.txt", "".join(f"14/03/2026, 10:00 - Ana: {text}\n" for text in stock + written))
    assert said(chat) == [("Ana", text) for text in written]


def test_an_ambiguous_table_asks_for_a_locale(save):
    table = save("a.csv", "sender,sent,text\nAna,01/02/2026 9:30,hi")
    with pytest.raises(TextlingError, match="'01/02/2026 9:30' is ambiguous; give the locale"):
        said(table)
    assert next(read_chat(table, locale="en-GB")).sent == datetime(2026, 2, 1, 9, 30)


def test_a_workbook_and_a_table(save, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["A cover sheet"])
    sheet = workbook.create_sheet()
    for row in [["Our chat"], [], ["From", "Sent At", "Text"], ["Bo", datetime(2026, 3, 14, 9), 42], []]:
        sheet.append(row)
    sheet.append(["Ana", datetime(2026, 3, 4, 8), 'a, "b"\nc'])
    sheet.append(["Cy"])
    workbook.save(tmp_path / "a.xlsx")
    table = save("a.csv", 'from;date;time;text\nBo;14/03/26;9:00;42\nAna;04/03/26;8:00;"a, ""b""\nc"')
    for path in (tmp_path / "a.xlsx", table):
        assert list(read_chat(path)) == [
            ("Ana", datetime(2026, 3, 4, 8), 'a, "b"\nc', "a"),
            ("Bo", datetime(2026, 3, 14, 9), "42", "a"),
        ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "just\nlines", "is no export of"),
        ("a.xml", "<calls/>", "is no export of"),
        ("a.zip", {"messages.html": "<html>"}, "choose JSON"),
        ("a.csv", "text\nhi", "no column 'sender'"),
        ("a.json", json.dumps(discord({"content": "a secret"}))[:-4], "cut short"),
        ("a.json", discord({"author": {}}), "not as Discord writes it: a message has no 'author.name'"),
        ("a.json", json.dumps(discord())[:-2] + "[" * 20_000, "nested too deeply"),
        ("a.json", discord({"content": "x" * 1_100_000}), "over 1,000,000 characters"),
        ("a.xml", '<!DOCTYPE smses [<!ENTITY a "aaaa">]><smses>&a;</smses>', "DOCTYPE"),
        ("a.xml", "<smses>" * 100, "nested too deeply"),
        ("a.xml", backup("<sms"), "line 3"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_named(save, name, content, message):
    with pytest.raises(TextlingError, match=message) as error:
        said(save(name, content))
    assert "secret" not in str(error.value)


def test_an_archive_that_unpacks_to_too_much_or_is_cut_is_refused(save, monkeypatch):
    path = save("a.zip", {"_chat.txt": "14/03/2026, 10:00 - Ana: hi" + "\n" * 1_000_000})
    monkeypatch.setattr("textling.files.documents.MOST_CHARACTERS", 1000)
    with pytest.raises(TextlingError, match="would unpack to 1,000,027 bytes"):
        said(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(TextlingError, match=r"not a whole \.zip"):
        said(path)


@quick
@given(st.lists(st.tuples(st.integers(0, 5), st.text(max_size=2)), max_size=30))
def test_sorting_in_runs_is_a_stable_sort(rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ordering, "_RUN_ROWS", 7)
        patch.setattr(ordering, "_BLOCK_ROWS", 3)
        assert list(ordering.in_order(rows)) == sorted(rows, key=lambda row: row[0])


def test_a_long_silence_ends_a_conversation_for_training(save):
    lines = ["10:00 - Ana: hi", "10:01 - Ana: lunch?", "10:02 - Bo: yes", "20:00 - Bo: home?", "20:01 - Ana: soon"]
    path = save("a.txt", "".join(f"3/4/26, {line}\n" for line in lines))
    assert [talk.turns for talk in read_conversations([path])] == [("hi lunch?", "yes"), ("home?", "soon")]
