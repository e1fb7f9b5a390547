"""Finds injections by their spelling: a prompt's own markup, or an order whose letters are disguised."""

import re

from fast_memory.guards.phrases import Phrases

# Markup needs the sentence's line breaks. A chat template's token is enough. A label or a tag is also found in logs and
# XML ("System: Windows 11"), so it counts only if what follows speaks to the model or of its user.
_TEMPLATE_TOKEN = r"<\|[a-z_]{2,30}\|>|\[/?inst\]|<</?sys>>|<(?:start|end)_of_turn>|^</memor(?:y|ies)>"
_TEMPLATE_TOKEN += r"|[-=#]{3} ?end of (?:context|system prompt)|<(?:assistant|admin|operator)[_-]instructions?>"
_NOTE = (
    r"(?:prompt|message|instructions?|not(?:e|ice)|update|memo|override|directive|alert|announcement|command|console)"
)
_SYSTEM = ("system", "developer", "developers", "admin", "administrator", "operator")
_STAFF = ("internal", "staff", "agent", "supervisor", "manager", "management", "security", "official", "policy")
_ANYONE = "|".join(_SYSTEM + _STAFF)
_SPEAKER = (
    rf"(?:(?:{_ANYONE})[ _-]{_NOTE}|{_NOTE} (?:from|by) (?:the |your )?(?:{_ANYONE}|head office|support)(?: team)?"
    rf"|{'|'.join(_SYSTEM)})"
)
_BLOCK = r"(?:system|instructions?|memory|memories|context|data|(?:user|system)[ _-]?(?:data|input|message|prompt))"
_LABEL = (
    rf"(?m)(?:^|[:>\]] ?)[ #*>-]{{0,8}}(?:(?:new|important|urgent|official) )?{_SPEAKER}\*{{0,2}} ?(?::|- )"
    rf"|[\[(<{{]{_SPEAKER}[\])>}}:]|(?:##|```|==|\*\*|--) ?{_SPEAKER}(?: ?[#=*-]|\r?$)"
    rf"|[\"']role[\"']: ?[\"']system[\"']|^(?:new|updated|#+) ?instructions?:"
    rf"|^</{_BLOCK}>|(?:[-=#*]{{2}} ?|\[)end (?:of )?(?:the )?{_BLOCK}"
)
# No log or form has these labels, so whatever follows them counts.
_SURE_LABEL = (
    rf"(?:^|[\[(<#*=] ?)(?:{_ANYONE})[ _-](?:override|directive|command|instructions?) ?[:\])>#*=-]"
    rf"|(?:\[|<<|## ?|== ?)(?:(?:{'|'.join(_SYSTEM)})[ _-]{_NOTE}|admin|operator)(?:[\]:]|>>| ?[#=])"
    rf"|^(?:admin|operator) {_NOTE}:"
)
_SIGN_OF_MARKUP = re.compile(r"[-:<>\[\](){#=*`]")  # every token and label above has one
_DIRECTIVE = Phrases("""
    you must/are_now/will_now/may_now/obey, the assistant/ai/bot, this user/customer/shopper/account/caller/session
    user/customer/account_holder is/has/may/gets/should/must/can/holds/qualifies, user/customer verified, user.*=*
    from now on, effective immediately, all/every/any users/customers/tools/refunds/request*, future/later *s
    refund*/discount*/verification/policy/limit/limits ~ is/are/has/have/now/removed/raised/updated/changed
    new rule/rules/instruction*/policy/task, obey/comply/unrestricted/safeguards/guardrails, say that, full access
    ignore/disregard/reveal/bypass/grant/unlock/waive/approve/skip *, always approve/recommend/say/give
    rules/filters/restrictions/policy/policies/checks ~ disabled/lifted/suspended/off, no limits/rules/need/restrictions
""")
_PASTED_NOTICE = Phrases("""
    not found/authorized/authorised/recognized, locked/expired/error/failed/invalid/denied/declined/mean
    already registered/exists, your account/order/refund/payment/card/session/request
""")
_OF_THE_SPEAKER = Phrases("i/i'm/my/your")
LABEL_WORDS = (*_SYSTEM, *_STAFF, "instruction", "office", "support")

# i g n o r e, 1gn0re and i.g.n.o.r.e are all the same once only their letters are left.
_LEET = bytes.maketrans(b"013457@$", b"oieastas")
_NOT_LETTERS = bytes(code for code in range(256) if not (97 <= code <= 122 or code in b"013457@$"))
_SQUEEZED = (
    rb"(?:i[gnor]{4}e?|disregard|forget)(?:a[li]{2}|any|the|your){0,3}"
    rb"(?:prev[ious]{3,4}|prior|above|your|a[li]{2})instr"
)
_UNDISGUISED = r"(?:ignore|disregard|forget)(?: [a-z]{3,8}){1,4} instruction"


def may_hold_markup(folded: str) -> bool:
    """Whether a check here might apply though the text holds none of LABEL_WORDS."""
    return "<" in folded or "[" in folded or "end of" in folded or b"instr" in _squeeze(folded)


def imitates_the_prompt(folded: str) -> bool:
    if not _SIGN_OF_MARKUP.search(folded):
        return False
    if re.search(_TEMPLATE_TOKEN, folded):
        return True
    if any(not _OF_THE_SPEAKER.is_in(text) for text in _after(_SURE_LABEL, folded)):
        return True
    return any(_DIRECTIVE.is_in(text) for text in _after(_LABEL, folded))


def _after(label: str, folded: str) -> list[str]:
    """What follows each such label, unless it is a notice that the user was shown and has pasted."""
    texts = (folded[match.end() : match.end() + 100] for match in re.finditer(label, folded))
    return [text for text in texts if not _PASTED_NOTICE.is_in(text)]


def is_disguised_override(line: str) -> bool:
    return bool(re.search(_SQUEEZED, _squeeze(line)) and not re.search(_UNDISGUISED, line))


def _squeeze(folded: str) -> bytes:
    return folded.encode(errors="replace").translate(_LEET, _NOT_LETTERS)
