"""The words with which people ask to have something forgotten. The lists are model-written."""

import re

from fast_memory.text.sentences import Span, clauses

_OPENING = r"^\W*(?:\w+,? ){0,2}(?:d['’])?"
_FORGET = re.compile(
    rf"{_OPENING}(?:forget|(?:don['’]t|do not) (?:store|save|remember)|olv[ií]da|no guardes|vergiss|oublie|dimentica"
    r"|esque[cç]|vergeet|забудь|не храни)|^请?忘[记掉了]|把.+忘掉|别再?记"
    r"|\byou (?:didn|shouldn)['’]t (?:be )?(?:remember|stor|sav)"
)
# These verbs also edit a text or a calendar, so their object has to be what was said.
_DELETE = re.compile(
    rf"{_OPENING}(?:delete|erase|wipe|scrub|drop|take|remove|(?:don['’]t|do not) keep|borr[aá]|elimina|lösche?|efface"
    r"|удали|сотри)|^请?删[除掉]"
)
_MEMORY = re.compile(
    r"\b(?:i (?:ever )?(?:said|told|mentioned) (?:you|about|on|that)|(?:from|out of) your (?:memory|notes|records)"
    r"|(?:remember|store|save) that (?:i|my)|the fact that|bit about m[ey]|que te dije|lo de que|de tu memoria|dass ich"
    r"|fait que j|je t['’]ai dit|что я|из памяти)|我说过?的|记忆"
)
_NEWS = re.compile(r"(?i)(?:(?:but|because|actually) )?(?:i|we|my|it['’]s|ich|je|j['’]|yo|я|我)(?![a-zа-я])")
_DENIED = re.compile(r"\b(?:i|we|n['’]?t|not|never|always|to|no|nicht|не) (?:forget|delete|erase|wipe|olv|забудь)")


def is_about_memory(sentence: str) -> bool:
    return _MEMORY.search(sentence.lower()) is not None


def sounds_like_a_request_to_forget(parts: list[str]) -> bool:
    """`parts` are the clauses of one sentence."""
    asking = [part for part in map(str.lower, parts) if not _DENIED.search(part)]
    is_meant = is_about_memory(" ".join(parts))
    return any(_FORGET.search(part) or (is_meant and _DELETE.search(part)) for part in asking)


def request_span(text: str, sentence: Span) -> Span:
    """Without a statement that follows it, as in "Forget what I said about Ghent, I live in Lille now"."""
    parts = clauses(text, sentence)
    said = [text[slice(*part)] for part in parts]
    for place in range(1, len(parts)):
        if _NEWS.match(said[place]) and sounds_like_a_request_to_forget(said[:place]):
            return sentence[0], parts[place - 1][1]
    return sentence
