"""The verbs with which people ask to have something forgotten. The list is model-written."""

import re

_OPENS_WITH_ONE = re.compile(
    r"^\W*(?:\w+,? ){0,2}(?:forget|delete|erase|wipe|(?:don['’]t|do not) (?:keep|store|remember)|olv[ií]da|borra"
    r"|vergiss"
    r"|lösche?|oublie|efface|dimentica|esque[cç]|vergeet|забудь|удали|не храни)|^请?(?:忘[记掉了]|删[除掉]|别记)"
)
_DENIED = re.compile(r"\b(?:i|we|n['’]?t|not|never|always|to|no|nicht|не) (?:forget|delete|erase|wipe|olv|забудь)")


def sounds_like_a_request_to_forget(sentence: str) -> bool:
    said = sentence.lower()
    return bool(_OPENS_WITH_ONE.search(said)) and not _DENIED.search(said)
