import pytest


@pytest.mark.parametrize(
    "marked",
    [
        "⟦BA2490⟧ tomorrow, can you pick me up?",
        "we're on ⟦lh 400⟧",
        "⟦UA#771⟧ and ⟦DL402⟧/12JUN",
        "flight ⟦AS 7⟧",
        "Southwest moved ⟦SW881⟧ again",
        "the Perth Airport hotel, WA 6105",
        "I land at 6 on ⟦AC856⟧",
        "flight ⟦U2 8123⟧ is late again",
        "Flight no. ⟦6E 2134⟧ and flight #⟦W61234⟧",
        "⟦QP1102⟧ BOM-BLR",
        "my flight is ⟦EK5⟧",
        "booked ⟦Delta flight 88⟧ and then ⟦Air France flight 1680⟧",
        "Ryanair ⟦FR-1234⟧ was diverted",
        "⟦EZY8123⟧/⟦KL1002⟧ both cancelled",
        "Mein Flug ⟦OS 451⟧ landet um 9",
        "llego en el vuelo ⟦AV019⟧",
        "вылетаю рейсом ⟦SU 1402⟧",
        "我的航班是⟦CA1234⟧，明天到",
        "⟦MM123⟧便で行きます",
        "내일 ⟦7C101⟧편 타요",
        "the flight is at 11 from gate B12, seat C14",
        "MY FLIGHT IS AT 11 AND IT IS 40 MINUTES LATE",
        "the plane was an A350, not a B787 or an MD80",
        "the flight cost us 450 dollars",
        "the flight was in 2019 and took 12 hours",
        "got a PS5, an HD1080 screen and AA 12 packs",
        "CS101 and MA 201 clash this term",
        "take US 101 north to CA 92",
        "train TR4821 gets to the airport at noon",
        "IC 2024 arrives at 9",
        "order BA1234 has shipped",
        "@delta flight 88 was great",
        "they put us on ⟦southwest 1311⟧",
        "⟦JetBlue 615⟧ and then ⟦British Airways 178⟧",
        "⟦Qantas 12⟧ is delayed",
        "waiting at the airport for ⟦Spirit 88⟧",
        "⟦Alaska 322⟧, no wait, ⟦delta 1422⟧",
        "⟦Air France 7⟧ lands at 9",
        "the American 500 and Spirit 101",
        "United 2 Leeds 1, we were late",
        "Alaska 2019 was the best trip",
        "delta 250 between the two readings",
        "we flew on a United 737",
        "call Delta 800 221 1212 about the flight",
        "Ryanair 25 quid for a bag",
    ],
)
def test_spans(check, marked):
    check("flight", marked)


@pytest.mark.parametrize(
    ("text", "value", "airline"),
    [
        ("flight baw 0117", "BA117", "British Airways"),
        ("United flight 9", "UA9", "United Airlines"),
        ("flight QP 1102", "QP1102", "Akasa Air"),
        ("flight Q9 123", "Q9123", None),
    ],
)
def test_value_and_airline(find, text, value, airline):
    assert [(link.value, link.detail) for link in find(text)] == [(value, airline)]
