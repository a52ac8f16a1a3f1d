import pytest

from textling.links import Link
from textling.links.overlaps import settle


@pytest.mark.parametrize(
    ("text", "winner", "loser"),
    [
        ("example.com/4155550142", ("url", "example.com/4155550142"), ("phone", "4155550142")),
        ("call 4155550142@example.com", ("email", "4155550142@example.com"), ("phone", "4155550142")),
        ("BE68 5390 0754 7034", ("iban", "BE68 5390 0754 7034"), ("phone", "5390 0754 7034")),
        ("DHL 1234567891", ("tracking", "1234567891"), ("phone", "1234567891")),
        ("code 482-913", ("otp", "482-913"), ("phone", "482-913")),
        ("am 03.11.2025", ("datetime", "03.11.2025"), ("phone", "03.11.2025")),
        ("2025-11-03 14 seats", ("datetime", "2025-11-03"), ("phone", "2025-11-03 14")),
        ("le 01.02.03.04.05", ("phone", "01.02.03.04.05"), ("datetime", "01.02.03")),
        ("le 61.02.03.04.05", ("phone", "61.02.03.04.05"), ("datetime", "03.04.05")),
        ("tomorrow 1030-1130", ("datetime", "tomorrow 1030-1130"), ("phone", "1030-1130")),
        ("4 rue du 8 Mai 1945", ("address", "4 rue du 8 Mai 1945"), ("datetime", "8 Mai 1945")),
        ("at 10 Mill Road", ("address", "10 Mill Road"), ("datetime", "at 10")),
        ("2 Airport Dr, Perth WA 6105", ("address", "2 Airport Dr, Perth WA 6105"), ("flight", "WA 6105")),
        ("UA 1230 pm", ("flight", "UA 1230"), ("datetime", "1230 pm")),
        ("on UA 495 LAX", ("flight", "UA 495"), ("address", "UA 495 LAX")),
        ("SK 4471 9920", ("sku", "SK 4471 9920"), ("phone", "4471 9920")),
    ],
)
def test_who_wins(text, winner, loser):
    kept, lost = (
        Link(text.index(part), text.index(part) + len(part), part, kind, 0.9, part) for kind, part in (winner, loser)
    )
    assert settle(text, [kept, lost], ()) == settle(text, [lost, kept], ()) == [kept]


@pytest.mark.parametrize(
    ("place", "score", "winner"),
    [("Dr Lee 6/12", 0.6, "datetime"), ("Dlouhá 6/12", 0.99, "address"), ("Flat 2, Dlouhá 6/12", 0.6, "address")],
)
def test_a_name_before_a_slashed_pair_goes_to_the_likelier_reading(place, score, winner):
    address = Link(0, len(place), place, "address", score, place)
    date = Link(len(place) - 4, len(place), "6/12", "datetime", 0.9, "2025-06-12")
    assert [link.type for link in settle(place, [address, date], ())] == [winner]
