"""Whether a word is widely used. One that is not, such as a rare name, points at one thing wherever it stands.

familiar_words.txt has the terms of the whole words in two public vocabularies: Google's BERT base uncased and BERT base
multilingual cased (Devlin et al. 2019, Apache License 2.0).
"""

from functools import cache
from pathlib import Path


def is_familiar(term: str) -> bool:
    return term in _words()


@cache
def _words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("familiar_words.txt").read_text(encoding="utf-8").split())
