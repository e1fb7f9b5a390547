"""Which languages a text shows itself to be in, by its function words and letters. A keyword or two may show none."""

import re
from collections import Counter, defaultdict
from functools import cache

from fast_memory.text.english import STOP_WORDS
from fast_memory.text.grammars import GRAMMARS
from fast_memory.text.inflection import is_english
from fast_memory.text.terms import terms

ENGLISH = "English"
_WORD = re.compile(r"[^\s\d.,;:!?¿¡'’\"“”«»()؟،।-]+")


def languages_shown(text: str) -> set[str]:
    """For each script, the languages with the most signs: ENGLISH, or keys of GRAMMARS."""
    lowered = text.lower()
    words = _WORD.findall(lowered)
    if text.isascii() and _are_plainly_english(words):
        return {ENGLISH}
    clues = words if text.isascii() else [*words, *(f"<{letter}>" for letter in set(lowered))]
    signs = Counter(language for clue in clues for language in _languages_by_clue().get(clue, ()))
    scores: dict[str, float] = dict(signs)
    # Languages share short words ("was", "die"), so the other words break a tie.
    others = terms(" ".join(word for word in words if word not in _languages_by_clue()))
    latin = [term for term in others if term.isascii()]
    is_mostly_english = bool(latin) and 2 * sum(map(is_english, latin)) >= len(latin)
    scores[ENGLISH] = signs[ENGLISH] + (1.1 if is_mostly_english else -0.5)

    best: dict[str, float] = defaultdict(float)
    for language, score in scores.items():
        best[_script(language)] = max(best[_script(language)], score)
    return {language for language, score in scores.items() if score == best[_script(language)]}


def is_english_sentence(text: str) -> bool:
    """Surer than `languages_shown`: it has English function words, and no letters that English lacks."""
    words = _WORD.findall(text.lower())
    if not "".join(words).isascii() or STOP_WORDS.isdisjoint(words):
        return False
    return _are_plainly_english(words) or ENGLISH in languages_shown(text)


def _are_plainly_english(words: list[str]) -> bool:
    """Every function word is English, and one is nothing else. Most queries need no more than this."""
    clues = _languages_by_clue()
    found = [clues[word] for word in words if word in clues]
    return [ENGLISH] in found and all(languages[0] == ENGLISH for languages in found)


def _script(language: str) -> str:
    return "LATIN" if language == ENGLISH else GRAMMARS[language].script


@cache
def _languages_by_clue() -> dict[str, list[str]]:
    """A clue is a word, or a letter in angle brackets."""
    languages = defaultdict(list, {word: [ENGLISH] for word in STOP_WORDS})
    for name, grammar in GRAMMARS.items():
        for clue in {*grammar.function_words.split(), *(f"<{letter}>" for letter in grammar.letters)}:
            languages[clue].append(name)
    return dict(languages)
