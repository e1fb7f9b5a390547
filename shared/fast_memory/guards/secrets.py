"""Masks credentials, card numbers and US social security numbers before text is stored.

Every message passes through here, so a cheap test stands before each group of patterns, and a pattern is compiled
when it is first needed. Each repetition is bounded or cannot be entered twice, which keeps the time linear.
"""

import re
import string
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

Span = tuple[int, int]

MASK = "[secret]"
_LABEL_CHARS = 64  # a label is read again with each item of a list
_MOST_PASSES = 4  # masking one secret can bring another within reach of the words that announce it

# Secrets that are known by their shape.

_TOKEN_SHAPES = (
    r"(?:sk|xai|pplx|nvapi|glpat|glrt|pypi|xox[a-z]|xapp|GOCSPX|sq0atp|sq0csp)-"
    r"(?=[\w-]{0,60}(?:[A-Z]|[a-z0-9]{12}))[\w-]{16,}",
    r"[sr]k_(?:live|test)_\w{10,}",
    r"(?:gh[pousr]|github_pat|hf|npm|gsk|r8|whsec|shp(?:at|ss|ca|pa)|do[opr]_v1|lin_api|ntn|sbp|sb_secret)_"
    r"(?=\w{0,60}(?:[A-Z0-9]|[a-z]{20}))\w{20,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}",
    r"(?:ya29|SG|hvs)\.[\w-]{16,}(?:\.[\w-]+)?",
    r"(?:SK|key-|dapi)[0-9a-f]{32}\b",
    r"[0-9]{8,10}:AA[\w-]{30,}",  # a Telegram bot
    r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",  # a Discord bot
    r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*(?:\.[\w-]+){0,2}",  # a JWT
)
_TOKEN = rf"(?a)(?<![\w-])(?:{'|'.join(_TOKEN_SHAPES)})"
_WEBHOOK = r"(?a)(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{20,}"
# A key that was cut off before its last line is masked for as long as its lines look like a key's.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,30}-----|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)+)"
)
_URL_PASSWORD = r"(://[^\s:/@]{0,200}+:)(?![0-9]{1,5}[/?#]|password@|\$\{|<)[^\s/]{1,200}(?=@[\w\[])"

# A look-ahead, so that a card is still found when it follows a year or another group of four digits.
_CARD = (
    r"(?<![\d+_A-Za-z])(?<!\d[.-])(?=(?P<number>"
    r"\d{13,19}|\d{4}([ .\xa0-]| - )(?:\d{6}\2\d{4,5}|\d{4}\2\d{4}\2\d{3,4}(?P<tail>\2\d{3})?)"
    r")(?![\d_A-Za-z]))"
)
_ISSUED_CARD = r"4\d{12}|3[0689]\d{12}|3[47]\d{13}|(?:2[2-7]|3[05689]|[456]\d)\d{14,17}"
_SSN = r"(?<![\d+_A-Za-z-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\d_A-Za-z]|-\d)"
# One long number in ten passes the Luhn check by chance.
_OTHER_NUMBER = (
    r"(?i)\b(?:order|track|parcel|package|courier|usps|fedex|dhl|ups\b|shipment|invoice|ticket|booking|ref\b|reference"
    r"|serial|part\b|imei|isbn|ean\b|sku"
    r"|phone|case|iban|member|loyalty|policy|pedido|seguimiento|commande|suivi|bestell|sendung)"
    r"(?: no\.)?[^.,;\n]{0,30}$|(?:订单|单号).{0,4}$"
)
_CARD_WORDS = r"(?i)card|visa|amex|tarjeta|cart[eaã]|karte|ssn|social|卡"
# A card stands alone. Sixteen digits out of a longer run of groups are a part of an IBAN or a tracking number.
_GROUP_BEFORE = r"(?:\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){0,4}|\b(?!20[2-4]\d)\d{4}|\d{4} \d{4}) $"
_GROUP_AFTER = r" \d{4}(?![\d/])| \d\d(?![\d/-]| ?/| \d)"

# Secrets that are known by the words before them.

_PASSWORD_WORDS = (
    "password passwd pwd pw passphrase passcode passwort kennwort contraseña contrasena senha wachtwoord passord "
    "lösenord hasło şifrem пароль"
)
_UNSPACED_PASSWORD = "密码|密碼|パスワード|暗証番号|비밀번호"
_PASSWORD = (
    rf"(?:{_PASSWORD_WORDS.replace(' ', '|')}|mot de passe|(?:seed|recovery|pass) phrase|pass word"
    r"|pass(?= ?[:=] ?[a-z]+\d))(?![^\W_])"
    rf"|{_UNSPACED_PASSWORD}"
)
_OF_WHAT = r"(?: (?:for|to|on|of|at|in|i|we|de|del|du|da|do|para|pour|für|von|от)(?: [^\s,:=]{1,40}){1,5}?)??"
_IS = (
    r"(?:['’]s| (?:is|was|will be|to|es|est|ist|lautet|é|è|er|är|это)(?: (?:now|still|just|set to|changed to))?"
    r"| (?:has been |was )?(?:changed|set|reset) to)"
)
_ASSIGNED = r"[\"'*]{0,2} {0,3}(?:=>|[:=：]|[-–—](?= ))\*{0,2}"
_JOINED = rf"(?:{_IS}(?::|\b)|{_ASSIGNED}| ?(?:是|为|為|は|는)[:：]?)"
_QUOTED = r"[\"'`“‘«„「](?P<quoted>[^\n\"'`”’“»」]{1,200})[\"'`”’“»」]"
_PLACEHOLDER = r"(?i)\[secret\]|string|[*. ]+|(?:my|your|test|new|secret|[ _-])*+password|<[\w -]+>|\$?\{+[\w. ]+\}+"
_STATED_PASSWORD = rf"(?i)(?<![a-z0-9])(?:{_PASSWORD})(?P<joined>{_OF_WHAT}{_JOINED})?\s{{0,3}}"
_PASSWORD_FIRST = (
    r"(?i)(?<!\S)(\S{4,64}+)(?= (?:is|as) (?:my|our|the) (?:\w{1,20} )?pass(?:word|code|phrase)\b(?! \w+er\b))"
)
_STATED_DIGITS = (
    r"(?i)((?<![a-z])(?:(?:pin|cvv2?|cvc2?|otp|puk|geheimzahl|пин)(?:[ -](?:code|number|код))?"
    r"|(?:security|verification|door|alarm|access|unlock|2fa|one-time) code|c[oó]digo de seguridad)"
    rf"(?:{_OF_WHAT}{_JOINED})? {{0,3}}[\"']?)"
    r"(?:\d{3}[ -]\d{3}|\d{3,8}|\d(?:[ -]\d){3,7})(?![\dA-Za-z]|[.,-]\d)"
)
# India's postcode is a PIN too, of six digits. Three digits are a chip's pin or an error's code, and secret only on a
# card.
_OTHER_PIN = (
    r"(?i)(?:pin[ -]?code\D{0,40}|(?<!my )pin\W{1,3}|,[^,]{1,25}\bpin is )[1-9]\d\d ?\d{3}$|(?:pin|verification code"
    r"|access code)\D{1,40}\d{3}$"
)
_LOCKED = r"(?i)card|bank|atm|debit|upi|phone|sim\b|door|lock|alarm|safe|app\b|account|log ?in"
_STATED_SSN = (
    r"(?i)(\b(?:ssn|social security(?: number| no\.?| #)?)"
    rf"(?:{_JOINED})?[ #]{{0,3}})\d{{3}}[ .-]?\d\d[ .-]?\d{{4}}(?!\d)"
)
_STATED_TOKEN = (
    r"(?i)((?:(?:api|access|secret|private|auth|account|license|encryption)[ _-]?key|token|secret)"
    rf"{_OF_WHAT}(?:{_JOINED}| ) {{0,3}}[\"'`]?|\bbearer {{1,3}}|authorization[\"']?: {{0,3}}[\"']?basic )"
    r"([a-z0-9+/_-][a-z0-9+/_.~-]{10,}[a-z0-9+/_-]=*)"
)
# A path, or a name made of words: /run/secrets/db, oauth2_access_token, ERC20-compatible, newCsrfToken32.
_NAME_IN_CODE = (
    r"[~.]{0,2}(?:/[a-z_.-]+\d{0,2})+/?|[A-Za-z]+\d{0,3}(?:[._][A-Za-z]+\d{0,3}){2,}|[A-Za-z]+\d{0,3}[._-][A-Za-z]+"
    r"|[a-z]+(?:[A-Z][a-z]{2,}){2,}\d{0,2}"
)
_CUES = frozenset(
    word.encode()
    for word in f"""{_PASSWORD_WORDS} pass passe phrase word pin cvv cvc otp puk geheimzahl code codigo ssn social key
    apikey accountkey accesskey secretkey token accesstoken authtoken secret clientsecret bearer authorization
    """.split()
)
_OTHER_CUES = re.compile(f"{_UNSPACED_PASSWORD}|ароль|АРОЛЬ|пин|ПИН|ontraseñ|ódigo|ösenord|asło|ifrem")

# What follows "my password is" when it is not the password.
_GRAMMAR = frozenset(
    """a an the my your our his her their its this that these those it i you we they he she and or but so because if
    when then than to for in on at of with from by as is was are be been being not no never always also too very quite
    really just only still now please thanks what which how where why there here about like over under
    el la un una muy y le les très et pas trop der die das ein zu sehr und nicht muito não""".split()  # noqa: SIM905
)
_DESCRIPTIONS = frozenset(
    """wrong right correct incorrect invalid valid weak strong secure insecure safe unsafe long short simple easy hard
    complex difficult good bad fine ok okay old new same different unique secret private empty blank lost forgotten
    stolen reset set sent kept shown hidden written broken gone known unknown case something anything nothing none null
    true false string str text important essential crucial necessary mandatory optional temporary random due out up way
    pretty rather already enough more less much one all some visible terrible impossible similar longer shorter stronger
    missing working pending failing somewhere incorrecta incorrecto segura
    débil faible expiré oublié falsch abgelaufen sicher errada""".split()  # noqa: SIM905
)
_OWNED = r"(?i)\b(?:my|our|his|her|their|the|mi|mon|mein|minha|mia|mijn|мой|la|le|das|user['’]s) (?:\S{1,20} ){0,4}$"

_LOWERCASE_WORDS = bytes(ord(c.lower()) if c in string.ascii_letters else 32 for c in map(chr, range(256)))
_TOKEN_CHARACTERS = bytes(120 if c in f"{string.ascii_letters}{string.digits}_-" else 32 for c in map(chr, range(256)))
_FOUR_DIGITS = re.compile(r"\d\d\d\d")


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by `[secret]`, and nothing else changed."""
    for _ in range(_MOST_PASSES):
        before, text = text, _mask_once(text)
        if text == before:
            break
    return text


def mask_json(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {mask_secrets(inner): mask_json(item, inner) for inner, item in value.items()}
    if isinstance(value, list):
        return [mask_json(item, name) for item in value]
    if not (isinstance(value, str) and value):
        return value
    label = label_for(name)
    return mask_secrets(label + value).removeprefix(label)


def label_for(name: str) -> str:
    """Goes before a value, since "wifi.password" is what gives "hunter2" away."""
    return f"{name[-_LABEL_CHARS:].replace('.', ' ').replace('_', ' ')}: "


def _mask_once(text: str) -> str:
    raw = text.encode(errors="replace")
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, MASK, text)
    if "://" in text:
        text = re.sub(_WEBHOOK, rf"\1{MASK}", re.sub(_URL_PASSWORD, rf"\1{MASK}", text))
    if b"x" * 16 in raw.translate(_TOKEN_CHARACTERS):
        text = re.sub(_TOKEN, MASK, text)
    if _FOUR_DIGITS.search(text):
        text = re.sub(_SSN, _mask_ssn, _mask_spans(text, map(_card_at, re.finditer(_CARD, text))))
    if not _CUES.isdisjoint(raw.translate(_LOWERCASE_WORDS).split()) or (
        not text.isascii() and _OTHER_CUES.search(text)
    ):
        text = re.sub(_STATED_TOKEN, _mask_token, text)
        text = re.sub(_STATED_SSN, rf"\1{MASK}", re.sub(_STATED_DIGITS, _mask_digits, text))
        text = _mask_passwords(text)
    return text


def _mask_spans(text: str, spans: Iterable[Span | None]) -> str:
    parts, done = [], 0
    for start, end in filter(None, spans):
        if start >= done:
            parts += [text[done:start], MASK]
            done = end
    return "".join(parts) + text[done:]


def _card_at(match: re.Match[str]) -> Span | None:
    # Three digits after a card's sixteen are a part of it or its security code, and are masked either way.
    for number in {match["number"], match["number"].removesuffix(match["tail"] or "")}:
        digits = [int(digit) for digit in number if digit.isdecimal()]
        if _passes_luhn(digits) and re.fullmatch(_ISSUED_CARD, "".join(map(str, digits))):
            return None if _is_labelled_otherwise(match) or _is_in_a_longer_number(match) else match.span("number")
    return None


def _passes_luhn(digits: list[int]) -> bool:
    return (sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])) % 10 == 0


def _mask_ssn(match: re.Match[str]) -> str:
    return match[0] if _is_labelled_otherwise(match) else MASK


def _is_labelled_otherwise(match: re.Match[str]) -> bool:
    label = re.search(_OTHER_NUMBER, _before(match, 45))
    return label is not None and not re.search(rf"{_CARD_WORDS}|\bpay|paid|charge", _before(match, 45))


def _is_in_a_longer_number(match: re.Match[str]) -> bool:
    if re.search(_CARD_WORDS, _before(match, 45)):
        return False
    after = match.string[match.end("number") : match.end("number") + 8]
    return bool(re.search(_GROUP_BEFORE, _before(match, 30)) or re.match(_GROUP_AFTER, after))


def _before(match: re.Match[str], length: int) -> str:
    return match.string[max(0, match.start() - length) : match.start()]


def _mask_digits(match: re.Match[str]) -> str:
    stated = _before(match, 30) + match[0]
    is_other = re.search(_OTHER_PIN, stated) and not re.search(_LOCKED, stated)
    return match[0] if is_other else match[1] + MASK


def _mask_token(match: re.Match[str]) -> str:
    """Names in code and placeholders such as YOUR_API_KEY have no digits and no jumble of cases."""
    value = match[2]
    is_random = re.search(r"[0-9][A-Za-z]|[A-Za-z][0-9]{2}|[0-9]{6}|[a-z][A-Z]{2,3}[a-z]|[a-z]{24}", value)
    is_code = match.string.startswith(("(", "["), match.end()) or (
        not match[1].endswith(("'", '"')) and re.fullmatch(_NAME_IN_CODE, value)
    )
    return match[1] + MASK if is_random and not is_code else match[0]


def _mask_passwords(text: str) -> str:
    text = _mask_spans(text, map(_password_after, re.finditer(_STATED_PASSWORD, text)))
    return re.sub(_PASSWORD_FIRST, lambda match: MASK if _looks_made_up(match[1]) else match[0], text)


def _password_after(cue: re.Match[str]) -> Span | None:
    """Where the password stands, if what follows the cue is one."""
    text, start = cue.string, cue.end()
    joined = (cue["joined"] or "").lower()
    if not joined and cue[0].isascii() and not cue[0].endswith(" "):
        return None
    if quoted := re.compile(_QUOTED).match(text, start):
        is_stated = joined and not re.fullmatch(_PLACEHOLDER, quoted["quoted"])
        return quoted.span("quoted") if is_stated or _looks_made_up(quoted["quoted"]) else None
    word = re.compile(r"[^\s\u3000-\u9fff\uac00-\ud7af，；！？]{0,256}").match(text, start)
    value = word[0].rstrip(".,;:?)\"'") if word else ""
    if _looks_made_up(value):
        return start, start + len(value)
    owned = re.search(_OWNED, _before(cue, 70))
    if joined.startswith(" =") and not owned:  # in code, an unquoted word is a variable
        return None
    if not joined or (
        joined.endswith(" to") and not re.search(r"(?i)\b(?:changed?|set|reset|updated?) ", _before(cue, 30) + joined)
    ):
        return None
    length = _plain_password_length(text[start : start + 256], must_end_line=not owned)
    return (start, start + length) if length else None


def _looks_made_up(word: str) -> bool:
    """hunter2, p@ss and 4821 do. Words, `12-character`, code and placeholders do not."""
    if (
        len(word) < 4
        or MASK[:-1] in word
        or re.match(r"[~.]{0,2}/\w+/|[A-Z]:\\", word)
        or re.match(r"[<{\[(]|\$[{A-Z_]{2}|[\w.]+[(\[]|\d+(?:-[a-z]+|\+|-\d\d-\d\d)$|https?:", word)
    ):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&*+]+\w|\w[@#$%^&+]|^[!@#$%^&]\w", word))


def _plain_password_length(rest: str, must_end_line: bool) -> int:
    """The length of a password of ordinary words: `sunshine` or `maple tractor velvet moon`, but not `too short`."""
    clause = re.match(r"[^\W\d][\w'’-]*(?: [^\W\d][\w'’-]*)*", rest)
    words = list(takewhile(lambda word: word.lower() not in _GRAMMAR, clause[0].split())) if clause else []
    if len(words) < 4:
        first = words[0].lower() if words else ""
        if len(first) < 4 or first in _DESCRIPTIONS or first.endswith(("ed", "ly", "n't", "n’t")):
            return 0
        if first.endswith("ing") and rest[len(first) : len(first) + 1] == " ":
            return 0
    length = len(" ".join(words))
    is_code = re.match(r"[(\[]|\.\w", rest[length:])
    return (
        0
        if is_code or (must_end_line and (len(words) > 1 or rest[length:].partition("\n")[0].strip(" .\r")))
        else length
    )
