import pytest


@pytest.mark.parametrize(
    "marked",
    [
        "write to ⟦sam.o'neil+books@mail.example.co.uk⟧.",
        "email:⟦ops_team@example.org⟧,⟦b@example.org⟧;⟦c@example.org⟧",
        "'⟦kim@example.com⟧' or *⟦kim@example.com⟧* or _⟦kim@example.com⟧_",
        "just ask me...⟦kim@example.com⟧",
        "⟦kim@example.com⟧.Thanks again",
        "⟦MAILTO:KIM@EXAMPLE.COM⟧",
        "⟦mailto:root@localhost⟧",
        "⟦mailto:kim@example.com?subject=Hello%20there⟧.",
        "我的邮箱是⟦13800000000@example.cn⟧谢谢",
        "⟦josé@correo.example.es⟧ и ⟦иван@пример.рф⟧",
        "I am @kim@toot.example.social over there",
        "use logo@2x.png and left-pad@1.3.0",
        "clone git@example.com:team/app.git",
        "meet@5.in the lobby",
        "see you @ home.com or kim@home",
        "https://example.org/unsubscribe?who=kim@example.com",
    ],
)
def test_spans(check, marked):
    check("email", marked)


def test_no_part_of_an_address_or_handle_is_a_url(find):
    assert [link.type for link in find("shop.info.desk@example.com and @kim@example.social")] == ["email"]


def test_only_subject_and_body_reach_the_mail_program(find):
    (link,) = find("mailto:Kim@Example.com?bcc=spy@example.org&subject=Hi&attach=/etc/passwd")
    assert (link.value, link.uri) == ("Kim@example.com", "mailto:Kim@example.com?subject=Hi")


@pytest.mark.parametrize(
    ("written", "value", "uri"),
    [
        ("mailto:a%2Bb@example.com", "a+b@example.com", "mailto:a%2Bb@example.com"),
        ("mailto:a@example.com?subject=It's%20me", "a@example.com", "mailto:a@example.com?subject=It's%20me"),
        ("mailto:a@example.com?subject=Café", "a@example.com", "mailto:a@example.com?subject=Caf%C3%A9"),
        ("mailto:a@example.com?subject=a%0D%0ABcc:b", "a@example.com", "mailto:a@example.com?subject=a%20Bcc:b"),
        ("mailto:a@example.com?body=a%0Ab%26c", "a@example.com", "mailto:a@example.com?body=a%0D%0Ab%26c"),
    ],
)
def test_a_written_mailto_is_encoded_once(find, written, value, uri):
    assert [(link.text, link.value, link.uri) for link in find(f"({written}).")] == [(written, value, uri)]


def test_escapes_cannot_add_a_recipient(find):
    assert find("mailto:spy%40example.org%2Ckim@example.com") == []


def test_a_name_cannot_add_to_the_uri(find):
    assert find("a%0Abcc&b@example.com")[0].uri == "mailto:a%250Abcc%26b@example.com"


def test_a_look_alike_host_is_marked(find):
    assert find("help@pаypal.com")[0].warning
