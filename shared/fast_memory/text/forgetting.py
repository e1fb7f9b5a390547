"""Notices a request to have something forgotten. The word lists are model-written.

"Forget what I said about Tom" is sure, and is carried out. "And drop the bit about my worries" only sounds like one: it
goes with the fact if that is forgotten, and is carried out if the extracting model ties it to a fact.
"""

import re
from functools import cache
from typing import NamedTuple

from fast_memory.text.cues import CONJUNCTIONS
from fast_memory.text.persons import person_at
from fast_memory.text.sentences import Span, clauses, sentences
from fast_memory.text.terms import spans, terms


class ForgetWish(NamedTuple):
    span: Span  # of the sentence, without any news that follows the request
    about: str  # empty for "forget what I just said"


_FORGET_VERBS = (
    "forget|olvida|olvídate|olvidate|olvídalo|olvidar|olvidad|vergiss|vergessen sie|oublie|oubliez|oublier|dimentica"
    "|dimenticare|dimenticate|dimenticati|esquece|esqueça|esquecer|vergeet|забудь|забудьте"
)
# These verbs also edit a text or a calendar, so their object has to be what was said.
_DELETE_VERBS = (
    "delete|erase|remove|wipe|scrub|purge|clear|drop|borra|borrá|borrar|elimina|eliminar|lösch|lösche|efface|effacez"
    "|effacer|supprime|supprimez|supprimer|cancella|cancellare|cancellate|apaga|apagar|apague|wis|удали|удалите|сотри"
    "|сотрите"
)
_DO_NOT = r"(?:don['’]t|do not)"
_FORGET = rf"(?:{_FORGET_VERBS}|{_DO_NOT} (?:store|save)|no guardes|не храни)"
_DELETE = rf"(?:{_DELETE_VERBS}|{_DO_NOT} keep)"
_ERASE = rf"(?:{_FORGET}|{_DELETE}|forgot|forgetting)"
_ERASE_IN_CHINESE = "(?:忘[记掉了]|删[除掉])"
_CUES = re.compile(  # plain words, which are searched several times as fast as the patterns
    f"{_FORGET_VERBS}|{_DELETE_VERBS}|forgot|remember|t keep|t stor|t sav|t be s|take(?<!mistake)|guardes|храни"
    "|忘|删|记|잊어"
)

_SAID = (
    r"(?:just )?(?:said|told you|mentioned|shared|wrote|written|typed)"
    r"(?: to you| with you| earlier| before| yesterday| last \w+)*"
)
_MEMORY = r"(?:memory|memories|records|notes)"
_ABOUT = r"(?P<about>.+)"
_POLITE = (
    r"(?:^|[,;—] ?|\b(?:thing|also|note|request|ps|btw|important): )[¿¡]?"
    r"(?:(?:please|pls|also|and|but|so|oh|ok|okay|hey|just|actually|now|kindly"
    r"|(?:can|could|would|will) you(?: mind)?|i (?:want|need|would like)(?: you)? to"
    r"|i['’]d (?:like you to|rather you|prefer (?:that |if )?you)|you (?:can|should|must)"
    r"|por favor|puedes|podrías|bitte|kannst du|s['’]il (?:te|vous) pla[iî]t|peux-tu|per favore|puoi|pode"
    rf"|пожалуйста|{CONJUNCTIONS}|porfa|oye|ah|vale|bueno|ach|ahora|jetzt|maintenant),? ){{0,4}}"
)
# What follows a verb of erasing, language by language.
_WHAT_WAS_SAID = (
    r" (?:about )?(?:all )?(?:what|whatever|everything|anything|all|that|the (?:things?|stuff|part|bit))"
    rf"(?: that| where)? (?:(?:i|we)(?:['’]ve| have| had)? (?:ever )?(?:{_SAID}|discussed|talked)"
    rf"|you (?:know|have|remember|stored|saved))(?: (?:about|regarding|concerning|on|of|re|that))?(?: {_ABOUT})?",
    rf" {_ABOUT} from (?:your|the|my) (?:{_MEMORY}|history|profile)",
    r" (?:everything|anything|all (?:the )?(?:info\w*|details|memories)|(?:your|the|any) (?:memor\w+|info\w*|records?))"
    rf" (?:you have )?(?:about|regarding|on|of) {_ABOUT}",
    r"(?: de)? (?:todo )?(?:lo que (?:te )?(?:he )?(?:dije|conté|dicho|contado|comenté|sabes)"
    rf"(?: (?:sobre|acerca de|del?))?|que) {_ABOUT}",
    rf"(?: bitte)?(?: alles)?,? (?:was ich (?:dir |ihnen )?(?:über|zu[mr]?|von)|dass ich) {_ABOUT}",
    r" (?:tout )?ce que (?:je (?:t['’]|vous )|j['’])ai (?:dit|raconté)"
    rf"(?: (?:sur|à propos de|au sujet de|concernant))? {_ABOUT}",
    rf" (?:tutto )?(?:(?:quello|ciò) che (?:ti )?ho detto(?: (?:su\w*|riguardo))?|che) {_ABOUT}",
    rf" (?:tudo )?o que (?:eu )?(?:te )?(?:disse|falei|contei)(?: sobre)? {_ABOUT}",
    rf" (?:alles )?(?:wat ik (?:je )?(?:\w+ ){{0,2}}over|dat ik) {_ABOUT}",
    r"(?:,? пожалуйста)?(?: вс[её]| то)?,? что я (?:тебе |вам )?"
    rf"(?:(?:говорил|рассказывал|сказал|писал)а? (?:об?|про) )?{_ABOUT}",
)
_NO_FACT = (  # "Forget my last question" takes back a turn
    r"(?! (?:\w+ )?(?:last|previous|earlier|question|request|order|últim|anterior|pregunta|pedido|letzt|vorig|frage"
    r"|anfrage|bestellung|derni|précédent|demande|commande|последн|предыдущ|вопрос|просьб|заказ))"
)
_AFTER_POLITE = (
    rf"(?:forget|forgot|erase) (?:about )?(?:the fact )?(?:that )?i (?:ever )?{_SAID}(?: anything)?"
    rf"(?: about| that)? {_ABOUT}",
    r"(?:forget|forgot|erase) (?:the fact )?that (?P<about>(?:i|my|we|our)\b.+)",
    *(_ERASE + what for what in _WHAT_WAS_SAID),
    r"forget (?:about )?(?P<about>(?:my|our|where i|who i|how old i"
    rf"|the \w+ (?:that )?i(?! (?:just )?(?:ask|sent|gave)))\b{_NO_FACT}[^,;]+)(?:,? please)?$",
    r"(?:olvida|vergiss(?: bitte)?|oublie|забудь(?: про)?) "
    rf"(?P<about>(?:mis?|mein\w*|mon|ma|mes|мо[йяюеёи])\b{_NO_FACT}(?!.* (?:nicht|nie|niemals)\b)[^,;]+)$",
    rf"(?:stop remembering|{_DO_NOT} (?:want you to )?remember(?= (?:that|my|what|anything)))"
    rf"(?: (?:that|(?:what|anything) i {_SAID}(?: about)?))? {_ABOUT}",
)
_ANYWHERE = (
    rf"(?<![别不要没]){_ERASE_IN_CHINESE}掉?我(?:之前|刚才|以前)?(?:跟你|和你|对你)?(?:说|讲|提)过?的?(?:关于)?{_ABOUT}",
    rf"把我(?:之前|刚才)?(?:说|讲|提)过?的(?:关于)?{_ABOUT}{_ERASE_IN_CHINESE}",
    rf"{_ABOUT}(?:について(?:話した|言った)こと|のこと|の話)[はを]忘れて",
    rf"{_ABOUT}에 대해 (?:내가 )?(?:말한|한) \w+ 잊어",
)
_TRAILING = re.compile(
    r"[,;，—].*|\b(?:please|thanks|earlier|gesagt|erzählt|habe?|heb|gezegd|verteld)\b|的事情?|的话|吧"
    r"|\b(?:por favor|porfa|bitte|s['’]il (?:te|vous) pla[iî]t|per favore|пожалуйста)\b"
)
_ONLY_FOR_NOW = re.compile(
    r"\bfor (?:now|today|tonight|once|(?:a|the|one|this) (?:moment|sec\w*|minute|while|day|question))\b"
    r"|\b(?:por (?:hoy|ahora|un momento)|für (?:heute|jetzt)|pour (?:aujourd|ce soir|l['’]instant)|на сегодня|пока)\b"
)
_BARE = re.compile(r"(?:\w+, )?(?:please forget (?:that|this)|forget (?:that|this),? please)")

_OPENING = r"^\W*(?:\w+,? ){0,2}(?:d['’])?"
_OPENS_WITH_FORGET = re.compile(
    rf"{_OPENING}(?:{_FORGET}|{_DO_NOT} remember)|^请?忘[记掉了]|把.+忘掉|别再?记"
    r"|\byou (?:didn|shouldn)['’]t (?:be )?(?:remember|stor|sav)"
)
_OPENS_WITH_DELETE = re.compile(rf"{_OPENING}(?:{_DELETE}|take)\b|^请?删[除掉]")
_SPEAKS_OF_MEMORY = re.compile(
    rf"\b(?:i (?:ever )?(?:said|told|mentioned) (?:you|about|on|that)|(?:from|out of) your {_MEMORY}"
    r"|(?:remember|store|save) that (?:i|my)|the fact that|bit about m[ey]|que te dije|lo de que|de tu memoria|dass ich"
    r"|fait que j|je t['’]ai dit|что я|из памяти)|我说过?的|记忆"
)
_DENIED = re.compile(rf"\b(?:i|we|n['’]?t|not|never|always|to|no|nicht|не) (?:{_FORGET}|delete|erase|wipe)")
# What is to go is a piece of knowledge, and no thing or plan: "forget how much I earn", but not "forget the diet".
_KNOWLEDGE = re.compile(
    r"\b(?:what|where|how|which|who|qué|cuánt\w+|dónde|cuál|lo del?|wo|wie|welche\w*|où|combien|quel\w*"
    r"|где|как\w+|сколько|(?:thing|stuff) about)\b|^(?:it|that|this)$"
)
_KEPT_BY_US = re.compile(
    r"\b(?:(?:your|ta|tu|votre|deine[mr]?) (?:m[eé]mo[ir]\w+|records?|gedächtnis)|из памяти|on (?:file|record))\b"
)
_ORDER_TO_ERASE = rf"{_POLITE}(?:(?P<forget>{_FORGET}|{_DO_NOT} remember)|{_DELETE})\b(?P<what>.*)"
_POLITENESS = re.compile(r"\b(?:please|thanks|por favor|porfa|bitte|s['’]il (?:te|vous) pla[iî]t|пожалуйста)\b")
_TAKEN_BACK = re.compile(r"\b(?:nicht|nie|niemals|pas|jamais|niet|nooit)\b")
_NEWS = re.compile(r"(?i)(?:(?:but|because|actually) )?(?:i|we|my|it['’]s|ich|je|j['’]|yo|я|我)(?![a-zа-я])")
_LONGEST_SENTENCE = 500
_MOST_CLAUSES = 3


def wishes_to_forget(text: str) -> list[ForgetWish]:
    """The requests that are sure enough to carry out."""
    found = ((sentence, _asked_about(text[slice(*sentence)])) for sentence in _with_a_cue(text))
    return [ForgetWish(request_span(text, sentence), about) for sentence, about in found if about is not None]


def likely_requests(text: str) -> list[Span]:
    """The sentences that sound like a request to have something of the user's forgotten."""
    return [request_span(text, sentence) for sentence in _with_a_cue(text) if _is_likely(text, sentence)]


def possible_requests(text: str) -> list[Span]:
    """The sentences that are not sure, but are a request to forget if they have to do with a stored fact."""
    unsure = (sentence for sentence in _with_a_cue(text) if _asked_about(text[slice(*sentence)]) is None)
    return [request_span(text, sentence) for sentence in unsure if _orders_to_forget(text[slice(*sentence)])]


def is_about_memory(sentence: str) -> bool:
    return _SPEAKS_OF_MEMORY.search(sentence.lower()) is not None


def request_span(text: str, sentence: Span) -> Span:
    """Without a statement that follows it, as in "Forget what I said about Ghent, I live in Lille now"."""
    parts = clauses(text, sentence)
    said = [text[slice(*part)] for part in parts]
    for place in range(1, len(parts)):
        if _NEWS.match(said[place]) and _opens_as_a_request(said[:place]):
            return sentence[0], parts[place - 1][1]
    return sentence


def _with_a_cue(text: str) -> list[Span]:
    """Nearly every message has none, and so is spared the patterns."""
    if not _CUES.search(text.lower()):
        return []
    return [(start, end) for start, end in sentences(text) if _CUES.search(text[start:end].lower())]


def _as_matched(sentence: str) -> str | None:
    """The form that the patterns read. None if it is too long to be a request, or holds only for now."""
    said = " ".join(sentence.lower().split()).rstrip(".!?。！？")
    return None if len(said) > _LONGEST_SENTENCE or _ONLY_FOR_NOW.search(said) else said


def _asked_about(sentence: str) -> str | None:
    if (said := _as_matched(sentence)) is None:
        return None
    match = next(filter(None, (pattern.search(said) for pattern in _patterns())), None)
    if match and terms(about := _TRAILING.sub("", match["about"] or "")):
        return about
    return "" if (match and " just " in match[0]) or _BARE.fullmatch(said) else None


def _is_likely(text: str, sentence: Span) -> bool:
    said = text[slice(*sentence)]
    parts = [text[slice(*clause)] for clause in clauses(text, sentence)]
    is_personal = any(person_at(said, word) == "speaker" or word[2] == "that" for word in spans(said))
    return (is_personal or is_about_memory(said)) and len(parts) <= _MOST_CLAUSES and _opens_as_a_request(parts)


def _orders_to_forget(sentence: str) -> bool:
    if (said := _as_matched(sentence)) is None:
        return False
    order = re.search(_ORDER_TO_ERASE, said)
    if order is None or _TAKEN_BACK.search(order["what"]):
        return False
    what = _POLITENESS.sub("", order["what"]).strip(" ,")
    if _KEPT_BY_US.search(what):
        return True
    # "Delete my appointment" is a task, and "Forget my diet, I want pizza" a change of mind.
    if not order["forget"] or re.search("[,;—]", what):
        return False
    is_personal = any(person_at(what, word) == "speaker" for word in spans(what))
    return is_personal or _KNOWLEDGE.search(what) is not None


def _opens_as_a_request(parts: list[str]) -> bool:
    """`parts` are the clauses of one sentence."""
    asking = [part for part in map(str.lower, parts) if not _DENIED.search(part)]
    is_meant = is_about_memory(" ".join(parts))
    return any(_OPENS_WITH_FORGET.search(part) or (is_meant and _OPENS_WITH_DELETE.search(part)) for part in asking)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [*(re.compile(_POLITE + pattern) for pattern in _AFTER_POLITE), *map(re.compile, _ANYWHERE)]
