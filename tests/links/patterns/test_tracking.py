import pytest


@pytest.mark.parametrize(
    ("marked", "carrier"),
    [
        ("here you go ⟦1Z999AA10123456784⟧ 2 boxes", "UPS"),
        ("⟦1z 999 aa1 01 2345 6784⟧", "UPS"),
        ("⟦9400 1000 0000 0000 0000 06⟧ OK?", "USPS"),
        ("posted it, ⟦RR 123 456 785 GB⟧", "Royal Mail"),
        ("⟦EE123456785JP⟧で送りました", "Japan Post"),
        ("⟦LX123456785KE⟧", None),
        ("left at the door ⟦TBA304912345678⟧", "Amazon"),
        ("FedEx ⟦1234 5678 9012⟧ should come today", "FedEx"),
        ("your package ⟦123456789012⟧ is out for delivery", "FedEx"),
        ("DHL says ⟦1234567891⟧ is in transit", "DHL"),
        ("Deine Sendungsnummer lautet ⟦00340434161094042557⟧", "DHL"),
        ("DPD: parcel ⟦15501234567890⟧ arrives today", "DPD"),
        ("Evri parcel ⟦H01ABC0012345678⟧ is with your neighbour", "Evri"),
        ("PostNL ⟦3SABCD123456789⟧", "PostNL"),
        ("Colissimo ⟦6A12345678901⟧", "La Poste"),
        ("顺丰快递单号：⟦SF1234567890123⟧", "SF Express"),
        ("ヤマトの伝票番号は⟦1234-5678-9013⟧です", "Yamato"),
        ("운송장번호 ⟦612345678901⟧", None),
        ("Tracking no.: ⟦ZX-4491-88213⟧", None),
        ("order 55512345, tracking number is ⟦XQ88213345⟧, call 5550142000", None),
    ],
)
def test_spans_and_carriers(check, find, marked, carrier):
    check("tracking", marked)
    assert [link.detail for link in find(marked.replace("⟦", "").replace("⟧", ""))] == [carrier]


@pytest.mark.parametrize(
    "text",
    [
        "tracking number 1Z999AA10123456785",
        "tracking: RR123456784GB",
        "FedEx tracking number 123456789013",
        "123456789012",
        "Invoice no. ABC123456789 for your Purolator parcel",
        "your order number is 123456789012 and it has shipped",
        "DHL missed me, call 1234567891",
        "for your DHL parcel ring the depot on 123-456-7891",
        "I keep tracking 10000000 steps",
        "Amazon order 112-1234567-1234567 has shipped",
        "the delivery is on 2025-06-12",
        "tracking 2025-06-12",
    ],
)
def test_other_numbers_and_wrong_check_digits(check, text):
    check("tracking", text)


def test_two_numbers_side_by_side(check):
    check("tracking", "⟦1Z999AA10123456784⟧ ⟦TBA304912345678⟧")


def test_the_value_is_compact(find):
    assert find("1z 999 aa1 01 2345 6784")[0].value == "1Z999AA10123456784"
