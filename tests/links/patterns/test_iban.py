import pytest
from stdnum.iban import calc_check_digits


@pytest.mark.parametrize(
    "marked",
    [
        "rent goes to ⟦DE89 3704 0044 0532 0130 00⟧ 750 a month",
        "⟦de89370400440532013000⟧, danke",
        "⟦GB82-WEST-1234-5698-7654-32⟧",
        "IBAN⟦NL91ABNA0417164300⟧ BIC ABNANL2A",
        "⟦FR14 20041 01005 0500013M026 06⟧",
        "⟦BE68\u00a05390\u00a00754\u00a07034⟧ ⟦BE68 5390 0754 7034⟧",
        "pay it at 12 to ⟦BE68 5390 0754 7034⟧ when you can",
        "账号是⟦DE89370400440532013000⟧谢谢",
        "DE89 3704 0044 0532 0130 01",
        "DE893704004405320130001",
        "XDE89370400440532013000",
    ],
)
def test_spans(check, marked):
    check("iban", marked)


def test_the_value_is_compact(find):
    assert find("gb82 west 1234 5698 7654 32")[0].value == "GB82WEST12345698765432"


def test_a_country_outside_the_registry(find):
    account = "0170000000123456789012"
    assert find(f"IR{calc_check_digits('IR00' + account)}{account}")[0].type == "iban"
