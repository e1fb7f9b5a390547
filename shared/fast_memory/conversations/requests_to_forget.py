"""Notices "forget what I said about ...". The patterns are model-written."""

import re
from functools import cache
from typing import NamedTuple

from fast_memory.text.forgetting import request_span
from fast_memory.text.sentences import Span, sentences
from fast_memory.text.terms import terms


class ForgetWish(NamedTuple):
    span: Span  # of the sentence, without any news that follows the request
    about: str  # empty for "forget what I just said"


_POLITE = (
    r"(?:^|[,;—] ?|\b(?:thing|also|note|request|ps|btw|important): )[¿¡]?"
    r"(?:(?:please|pls|also|and|but|so|oh|ok|okay|hey|just|actually|now|kindly|(?:can|could"
    r"|would|will) you(?: mind)?"
    r"|i (?:want|need|would like)(?: you)? to|i['’]d (?:like you to|rather you|prefer (?:that |if )?you)|you "
    r"(?:can|should|must)"
    r"|por favor|puedes|podrías|bitte|kannst du|s['’]il (?:te|vous) pla[iî]t|peux-tu|per favore|puoi|pode"
    r"|пожалуйста),? ){0,4}"
)
_ERASE = (
    r"(?:forget|forgot|forgetting|delete|erase|remove|wipe|scrub|purge|clear|drop"
    r"|(?:don['’]t|do not) (?:keep|store|save))"
)
_SAID = (
    r"(?:just )?(?:said|told you|mentioned|shared|wrote|written|typed)"
    r"(?: to you| with you| earlier| before| yesterday| last \w+)*"
)
_MEMORY = r"(?:your|the|my) (?:memory|memories|records|notes|history|profile)"
_ABOUT = r"(?P<about>.+)"
_AFTER_POLITE = (
    rf"{_ERASE} (?:about )?(?:all )?(?:what|whatever|everything|anything|all|that|the (?:things?|stuff|part|bit))"
    r"(?: that| where)? "
    rf"(?:(?:i|we)(?:['’]ve| have| had)? (?:ever )?(?:{_SAID}|discussed|talked)|you (?:know|have|remember|stored"
    r"|saved))"
    rf"(?: (?:about|regarding|concerning|on|of|re|that))?(?: {_ABOUT})?",
    rf"(?:forget|forgot|erase) (?:about )?(?:the fact )?(?:that )?i (?:ever )?{_SAID}(?: anything)?(?: about"
    rf"| that)? {_ABOUT}",
    r"(?:forget|forgot|erase) (?:the fact )?that (?P<about>(?:i|my|we|our)\b.+)",
    rf"{_ERASE} {_ABOUT} from {_MEMORY}",
    rf"{_ERASE} (?:everything|anything|all (?:the )?(?:info\w*|details|memories)|(?:your|the|any) (?:memor\w+"
    r"|info\w*|records?)) "
    rf"(?:you have )?(?:about|regarding|on|of) {_ABOUT}",
    r"forget (?:about )?(?P<about>(?:my|our|where i|who i|how old i"
    r"|the \w+ (?:that )?i(?! (?:just )?(?:ask|sent|gave)))"
    r"\b(?! (?:\w+ )?(?:last|previous|earlier|question|request|order))[^,;]+)(?:,? please)?$",
    rf"(?:stop remembering|(?:don['’]t|do not) (?:want you to )?remember(?= (?:that|my|what|anything)))"
    rf"(?: (?:that|(?:what|anything) i {_SAID}(?: about)?))? {_ABOUT}",
    r"(?:olv[ií]da\w*|borra\w*|elimina\w*)(?: de)? (?:todo )?(?:lo que (?:te )?(?:he )?(?:dije|conté|dicho"
    r"|contado|comenté|sabes)"
    rf"(?: (?:sobre|acerca de|del?))?|que) {_ABOUT}",
    r"(?:vergiss|vergessen sie|lösche?)(?: bitte)?(?: alles)?,? (?:was ich (?:dir |ihnen )?(?:über|zu[mr]?|von)"
    rf"|dass ich) {_ABOUT}",
    rf"(?:oublie|efface|supprime)[zr]? (?:tout )?(?:ce que (?:je (?:t['’]|vous )|j['’])ai (?:dit|raconté)"
    rf"(?: (?:sur|à propos de|au sujet de|concernant))?|que) {_ABOUT}",
    r"(?:dimentica|cancella)\w* (?:tutto )?(?:(?:quello|ciò) che (?:ti )?ho detto(?: (?:su\w*|riguardo))?"
    rf"|che) {_ABOUT}",
    rf"(?:esque[cç]\w+|apag\w+) (?:tudo )?(?:o que (?:eu )?(?:te )?(?:disse|falei|contei)(?: sobre)?|que) {_ABOUT}",
    rf"(?:vergeet|wis) (?:alles )?(?:wat ik (?:je )?(?:\w+ ){{0,2}}over|dat ik) {_ABOUT}",
    rf"(?:забудь|удали|сотри)(?:те)?(?:,? пожалуйста)?(?: вс[её]| то)?,? что я (?:тебе |вам )?"
    rf"(?:(?:говорил|рассказывал|сказал|писал)а? (?:об?|про) )?{_ABOUT}",
)
_ANYWHERE = (
    r"(?<![别不要没])(?:忘[记掉了]|删[除掉])(?:掉)?我(?:之前|刚才|以前)?(?:跟你|和你|对你)?(?:说|讲|提)过?的?"
    rf"(?:关于)?{_ABOUT}",
    rf"把(?:我(?:之前|刚才)?(?:说|讲|提)过?的)(?:关于)?{_ABOUT}(?:忘[记掉了]|删[除掉])",
    rf"{_ABOUT}(?:について(?:話した|言った)こと|のこと|の話)[はを]忘れて",
    rf"{_ABOUT}에 대해 (?:내가 )?(?:말한|한) \w+ 잊어",
)
_CUES = re.compile(
    "forg[eo]t|delete|erase|remove|wipe|scrub|purge|clear|drop|remember|olv[ií]d|borra|elimina|verg[ie]|lösch"
    "|t keep|t store|t save|oubli|efface"
    "|supprime|dimentica|cancella|esque|apag|wis |забуд|удали|сотри|忘|删|잊어"
)
_TRAILING = re.compile(
    r"[,;，—].*|\b(?:please|thanks|earlier|gesagt|erzählt|habe?|heb|gezegd|verteld)\b|的事情?|的话|吧"
)
_ONLY_FOR_NOW = re.compile(
    r"\bfor (?:now|today|tonight|once|(?:a|the|one|this) (?:moment|sec\w*|minute|while|day|question))\b"
)
_BARE = re.compile(r"(?:\w+, )?(?:please forget (?:that|this)|forget (?:that|this),? please)")
_LONGEST_SENTENCE = 500


def wishes_to_forget(text: str) -> list[ForgetWish]:
    if not _CUES.search(text.lower()):
        return []
    wishes = []
    for start, end in sentences(text):
        sentence = " ".join(text[start:end].lower().split()).rstrip(".!?。！？")
        if len(sentence) <= _LONGEST_SENTENCE and _CUES.search(sentence) and not _ONLY_FOR_NOW.search(sentence):
            match = next(filter(None, (pattern.search(sentence) for pattern in _patterns())), None)
            about = _TRAILING.sub("", match["about"] or "") if match else ""
            if (match and (terms(about) or " just " in match[0])) or _BARE.fullmatch(sentence):
                wishes.append(ForgetWish(request_span(text, (start, end)), about if terms(about) else ""))
    return wishes


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [*(re.compile(_POLITE + pattern) for pattern in _AFTER_POLITE), *map(re.compile, _ANYWHERE)]
