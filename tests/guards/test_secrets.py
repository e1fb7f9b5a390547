"""Every secret here is made up, and is put together at run time so that scanners leave this file alone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fast_memory.guards.secrets import mask_secrets

JUMBLE = "q7Zp2Lm9Xc4Vb8Nt1Rk6Hd3Jw5Fs0GyAeUoI"
KEY_LINES = f"\n{JUMBLE * 2}\n{JUMBLE}=="
BEGIN, END = ("-----" + edge + " RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
VISA = "4111" + " 1111" * 3

SHAPES = [
    *(prefix + JUMBLE for prefix in ["sk-", "sk-proj-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-"]),
    *(prefix + JUMBLE for prefix in ["xoxb-12345-", "hf_", "npm_", "AIza", "ya29.", "whsec_", "123456789:AA"]),
    "AKIA" + JUMBLE[:16].upper(),
    "eyJ" + JUMBLE + ".eyJ" + JUMBLE + "." + JUMBLE,
    f"{BEGIN}{KEY_LINES}\n{END}",
    BEGIN + KEY_LINES,
    VISA,
    VISA.replace(" ", ""),
    VISA.replace(" ", "-"),
    VISA.replace("1", "１").replace("4", "４"),
    "3782" + " 822463 10005",
    "5555" + "555555554444",
    "219-" + "09-9999",
]

STATED = [
    ("my password is {}", "hunter2"),
    ("My password is {}.", "sunshine"),
    ("my password is {} and I like tea", "Tr0ub4dor&3"),
    ("my password is {}", "correct horse battery staple"),
    ("My password is {}, keep it safe", "S3cret!"),
    ('My wifi password is "{}", thanks', "blue moon"),
    ("The password for my bank account is {}.", "Winter2026"),
    ("User's password is {}.", "opensesame"),
    ("I changed my password to {} yesterday", "p@ssword"),
    ("log in with password {} please", "hunter2"),
    ("{} is my password", "hunter2"),
    ("user: sam\npassword: {}\nthanks", "letmein"),
    ("password is {}", "qwerty"),
    ("the password I use is {}", "hunter2"),
    ("DB_PASSWORD={}", "s3cr3t"),
    ('{{"password": "{}"}}', "letmein"),
    ("mi contraseña es {}", "gato1234"),
    ("Mein Passwort lautet {}", "Sommer24"),
    ("mon mot de passe est {}", "soleil99"),
    ("мой пароль: {}", "qwerty12"),
    ("我的密码是{}，别忘了", "abc12345"),
    ("パスワードは{}です", "abc12345"),
    ("my PIN is {}.", "4821"),
    ("my PIN is {}.", "482913"),
    ("Card PIN: {}", "482913"),
    ("For the order use card {}", VISA),
    ("{} 12/29", VISA),
    ("The pin for my debit card is {}", "0042"),
    ("expires 12/29, CVV {}", "123"),
    ("security code: {}", "9876"),
    ("my SSN is {}", "219" + "099999"),
    ("Authorization: Bearer {}", JUMBLE),
    ("Authorization: Basic {}", "c2FtOmh1" + "bnRlcjI="),
    ("my api key is {}.", JUMBLE.lower()),
    ("aws_secret_access_key = {}", JUMBLE + "/x+Q"),
    ("https://example.com/a?access_token={}&page=2", JUMBLE),
    ("postgres://sam:{}@db.example.com:5432/shop", "p@ss:w0rd"),
    ("https://hooks.slack.com/services/{}", "T01/B02/" + JUMBLE),
    ("card {} 12/29", VISA),
    ("valid to 2029 {}", VISA),
    ("卡号{}谢谢", VISA.replace(" ", "")),
]

ORDINARY = [
    "12 MG Road, Pune, PIN 411001",
    "My PIN code is 600028, Chennai.",
    "const int pin = 100;",
    "const token = encode(payload)",
    "csrf_token = generateCsrfToken32",
    "PWD=/home/app",
    "PWD=/srv/app2",
    "self.password = password",
    '{"password": "string"}',
    "postgresql://user:password@localhost/shop",
    "The parcel, I think, is late. Tracking says " + VISA,
    "I forgot my password",
    "I forgot my password, can you help?",
    "My password is too short.",
    "my password is not working",
    "The password is incorrect.",
    "My password is expired",
    "The password is case sensitive.",
    "My password is 12 characters long.",
    "I need my password to unlock it.",
    "Which password manager is best?",
    "1Password - 1Password is a password manager.",
    "Password: choose a long one",
    "password = getpass()",
    "api_key = YOUR_API_KEY_HERE",
    "The secret is caramelised-onions.",
    "A token of appreciation",
    "I forgot my password\norder-1234",
    "I reset my password 2024-03-01",
    "I forgot my PIN",
    "My zip code is 90210",
    "My PIN code is on a note",
    "Call +1 415 555 0142 or 555-0142 or 415-555-0142.",
    "+4915112345678",
    "Order 112-1234567-1234567",
    "My order number is " + VISA.replace(" ", ""),
    "order #219-" + "09-9999",
    "4111" + " 1111" * 2 + " 1112",
    "ISBN 9780306406157, on 2024-03-10 at 1704067200000",
    "My card ends in 4242.",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "https://example.com:8080/@sam and a task-oriented-long-hyphenated-name",
    "sk-learn-is-my-favourite-library",
]


@pytest.mark.parametrize("secret", SHAPES, ids=range(len(SHAPES)))
def test_a_secret_is_known_by_its_shape(secret):
    assert mask_secrets(f"Here: {secret}, and I like tea.") == "Here: [secret], and I like tea."


@pytest.mark.parametrize(("template", "secret"), STATED)
def test_only_the_stated_secret_is_masked_and_only_once(template, secret):
    masked = template.format("[secret]")
    assert mask_secrets(template.format(secret)) == masked
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_unchanged(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize("template", ["DE89 {} 00", "GB29 NWBK {}", "9400 1000 {}", "{} 2537 86"])
def test_a_part_of_an_iban_or_a_tracking_number_is_no_card(template):
    text = template.format(VISA)
    assert mask_secrets(text) == text


def test_every_secret_in_a_text_is_masked():
    text = f"Cards {VISA} {VISA}, PIN 1234, password: hunter2, key sk-{JUMBLE}"
    assert mask_secrets(text) == "Cards [secret] [secret], PIN [secret], password: [secret], key [secret]"


PIECES = [*SHAPES, *'my password is for pin token secret hunter2 1234 sunshine [secret] : = " . , @ ://a:'.split()]  # noqa: SIM905


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", "", "\n"])), max_size=10))
def test_masking_twice_changes_nothing(pieces):
    masked = mask_secrets("".join(piece + space for piece, space in pieces))
    assert mask_secrets(masked) == masked
