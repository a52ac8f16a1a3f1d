import pytest

ENGLISH = [
    "⟦482913⟧ is your Marlow Bank security code. It expires in 10 minutes.",
    "Use ⟦482913⟧ to sign in to Quill",
    "Enter ⟦48291⟧ to verify your phone number",
    "Your Apple Account code is: ⟦482913⟧. Don't share it with anyone. @example.com #482913",
    "Use verification code ⟦482913⟧ for Contoso authentication.",
    "OTP for txn of INR 2500.00 at SHOP on card XX4417 is ⟦482913⟧. Call 18002586161 if not you",
    "Your OTP for a payment of Rs 4500 from account ending 7731 is ⟦4829⟧",
    "The code for your account: ⟦482913⟧",
    "⟦482 913⟧ is your login code, valid until 2026",
    "Your Steam Guard login code is ⟦R7K2M⟧",
    "Your confirmation code is ⟦XK4-9PL⟧",
    "Here is your sign-in code:\n\n⟦482913⟧\n\nQuestions? Call 555-0142",
    "We will never ask for this code. Online code ⟦48291377⟧. Ref 99120",
    "Do not share this verification code with anyone. ⟦482913⟧",
    "hey the code is ⟦4829⟧",
    "Your sign-in code: ⟦4 8 2 9 1 3⟧",
    "Code is: ⟦KT4-QPM⟧",
    "your verification code is ⟦2024⟧",
    "Your code: ⟦482913⟧ 5 minutes to use it",
    "Code ⟦482913⟧. Order 771204 ships once you confirm.",
    "FB-⟦48291⟧ is your confirmation code",
    "Your code is ⟦111222⟧. Sorry, use the new code: ⟦333444⟧",
]
OTHER_LANGUAGES = [
    "Ihr Bestätigungscode lautet ⟦482913⟧.",
    "Die mobileTAN für Ihre Überweisung von 1250,00 EUR auf Konto 55120 lautet: ⟦482913⟧",
    "Votre code de vérification Lumo est le ⟦482913⟧",
    "Tu clave de acceso es ⟦4829⟧",
    "Use ⟦482913⟧ como seu código de segurança",
    "Il tuo codice di verifica è ⟦482913⟧",
    "Je verificatiecode is ⟦482913⟧",
    "Din engångskod är ⟦482913⟧",
    "Vahvistuskoodisi on ⟦482913⟧",
    "Váš ověřovací kód je ⟦482913⟧",
    "Az ellenőrző kódod: ⟦482913⟧",
    "Codul tău de verificare este ⟦482913⟧",
    "Tek kullanımlık şifreniz ⟦482913⟧",
    "⟦482913⟧ doğrulama kodu ile giriş yapabilirsiniz",
    "Покупка 2500 RUB, карта 4417. Код: ⟦4829⟧. Никому не сообщайте",
    "Ваш код підтвердження ⟦482913⟧",
    "Ο κωδικός επαλήθευσης είναι ⟦482913⟧",
    "קוד האימות שלך: ⟦482913⟧",
    "رمز التحقق الخاص بك هو ⟦٤٨٢٩١٣⟧",
    "کد تایید شما: ⟦۴۸۲۹۱⟧",
    "خرید\nمبلغ: 250,000\nرمز: ⟦48291377⟧\nزمان 12:30",
    "آپ کا تصدیقی کوڈ ⟦482913⟧ ہے",
    "आपका सत्यापन कोड ⟦482913⟧ है",
    "আপনার যাচাইকরণ কোড হল ⟦৪৮২৯১৩⟧",
    "உங்கள் சரிபார்ப்புக் குறியீடு ⟦482913⟧",
    "Kode verifikasi Anda adalah ⟦482913⟧",
    "Ang iyong code ay ⟦482913⟧",
    "Msimbo wako wa uthibitishaji ni ⟦482913⟧",
    "Mã xác minh của bạn là ⟦482913⟧",
    "รหัส OTP คือ ⟦482913⟧ (Ref: 7731)",
    "您尾号4417的卡消费2500元，动态密码⟦482913⟧，请勿泄露",
    "⟦482913⟧（登录验证码），请在5分钟内输入",
    "認証番号：⟦４８２９１３⟧ この番号を入力してください",
    "[Web발신] 인증번호[⟦482913⟧]를 입력해 주세요",
]
NO_CODE = [
    "my zip code is 94107",
    "the build failed with error code 5001",
    "use code SAVE20 for 20% off",
    "use code 2468 at checkout",
    "Register and bet, code: 7QK2D",
    "I wrote 5000 lines of code in 2019",
    "the wifi password is 12345678",
    "the door code is 4821",
    "Flat 4, MG Road, Pune, PIN 411001",
    "if the code does not work call 555-0142",
    "no verification code yet, ring 0800 123 4567",
    "Your password was changed on 12/06/2025 at 10:30",
    "Never share your OTP. Rs 5000 was debited from account 4417",
    "YOUR VERIFICATION CODE IS READY",
    "my code uses SHA256 and UTF16",
    "your confirmation number is 482913",
    "enter 5000 in the amount box",
    "code postal 75011",
    "промокод 4829",
]


@pytest.mark.parametrize("marked", ENGLISH + OTHER_LANGUAGES + NO_CODE)
def test_spans(check, marked):
    check("otp", marked)


@pytest.mark.parametrize(("text", "value"), [("code: 048-213", "048213"), ("کد تایید: ۴۸۲۹", "4829")])
def test_the_value_is_what_one_types(find, text, value):
    assert find(text)[0].value == value


def test_a_code_is_found_anywhere_in_a_long_text(check):
    filler = "We talked about the garden until 2019 came up. " * 12 + "Then we all went home. " * 20
    check("otp", f"{filler}Your login code is ⟦482913⟧. {filler}⟦771204⟧ is your security code.")
