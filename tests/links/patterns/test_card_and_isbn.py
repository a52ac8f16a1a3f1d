import pytest


@pytest.mark.parametrize(
    ("written", "issuer"),
    [
        ("4111 1111 1111 1111", "Visa"),
        ("5555-5555-5555-4444", "Mastercard"),
        ("2223003122003222", "Mastercard"),
        ("3782 822463 10005", "American Express"),
        ("3056 930902 5904", "Diners Club"),
        ("6011111111111117", "Discover"),
        ("3530 1113 3330 0000", "JCB"),
        ("6200000000000005", "UnionPay"),
    ],
)
def test_cards(find, written, issuer):
    assert [(link.type, link.text, link.value, link.detail) for link in find(f"use {written} 12/27 123")] == [
        ("card", written, written.replace(" ", "").replace("-", ""), issuer)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "4111 1111 1111 1112",
        "1234 5678 9012 3452",
        "order number 4111111111111111",
        "9999 4111 1111 1111 1111 2222 3333",
        "0.4111111111111111",
        "example.com/4111111111111111",
    ],
)
def test_no_card(check, text):
    check("card", text)


@pytest.mark.parametrize(
    "marked",
    [
        "get ⟦978-0-306-40615-7⟧ or ⟦9780306406157⟧.",
        "ISBN-13: ⟦978 0 306 40615 7⟧, ISBN-10 ⟦0306406152⟧, isbn⟦080442957x⟧",
        "ISBN-13 ⟦9780306406157⟧",
        "it is ⟦0-8044-2957-X⟧",
        "call 0306406152",
        "ISBN 978-0-306-40615-8",
    ],
)
def test_isbns(check, marked):
    check("isbn", marked)


def test_an_isbn_is_copied_without_hyphens(find):
    assert find("0-8044-2957-x")[0].value == "080442957X"
