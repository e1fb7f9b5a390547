"""The words with which people ask to have something forgotten. The lists are model-written."""

import re

_OPENING = r"^\W*(?:\w+,? ){0,2}"
_FORGET = re.compile(
    rf"{_OPENING}(?:forget|(?:don['’]t|do not) (?:store|save|remember)|olv[ií]da|no guardes|vergiss|oublie|dimentica"
    r"|esque[cç]|vergeet|забудь|не храни)|^请?忘[记掉了]|别再?记|\b(?:out of|from) your memory"
)
# These verbs also edit a text or a calendar, so their object has to be what was said.
_DELETE = re.compile(
    rf"{_OPENING}(?:delete|erase|wipe|(?:don['’]t|do not) keep|borra|lösche?|(?:d['’])?efface|удали)|^请?删[除掉]"
)
_WHAT_WAS_SAID = re.compile(
    r"\b(?:said|told|mention\w*|memor\w+|that i|dije|lo del?|dass ich|gesagt|que j|что я)|说过?的|记忆"
)
_DENIED = re.compile(r"\b(?:i|we|n['’]?t|not|never|always|to|no|nicht|не) (?:forget|delete|erase|wipe|olv|забудь)")


def sounds_like_a_request_to_forget(clauses: list[str]) -> bool:
    """`clauses` are those of one sentence."""
    parts = [clause.lower() for clause in clauses]
    asking = [part for part in parts if not _DENIED.search(part)]
    is_about_words = _WHAT_WAS_SAID.search(" ".join(parts)) is not None
    return any(_FORGET.search(part) or (is_about_words and _DELETE.search(part)) for part in asking)
