"""What to search for when a question means nothing alone, such as "And before that?". The cues are model-written."""

import re
from collections.abc import Sequence

from fast_memory.guards.secrets import mask_secrets
from fast_memory.knowledge.entries import Said
from fast_memory.knowledge.wording import Wording
from fast_memory.mentions.view import shown_messages
from fast_memory.recall.tense import asks_about_the_past, without_past_cues
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.messages import read_latest
from fast_memory.text.cues import CONJUNCTIONS
from fast_memory.text.terms import terms

_LONGEST = 40  # characters
_MOST_QUESTIONS = 3  # that it may lean on
_READ_CHARACTERS = 300  # at the end of each
_READ_BYTES = 16_000
_CONTINUES = re.compile(rf"\W*(?:{CONJUNCTIONS})\b", re.IGNORECASE)
_CONTINUES_UNSPACED = re.compile(r"(?:.{1,6}呢|(?:じゃあ|では|それで|그럼|그리고).{1,8})\W*$")
_BARE_WORDS = 2  # "Why?", "Since when?"
_MOST_EMPTY_WORDS = 4  # "And what about before?"


def with_what_it_follows(
    service: Service, scope: Scope, text: str, earlier: Sequence[Said], session_id: str | None, before: int
) -> str:
    """A follow-up comes after the user's last words that stand alone. Any other text stays as it is."""
    if not ((earlier or session_id) and _is_a_follow_up(text)):
        return text
    if session_id and not earlier:
        earlier = _stored(service, scope, session_id, before)
    asked = [said.text for said in earlier if said.role == "user" and said.text != text]
    questions = [text]
    for question in reversed(asked[-_MOST_QUESTIONS:]):
        questions.insert(0, mask_secrets(question)[-_READ_CHARACTERS:])
        if not _is_a_follow_up(question):
            break
    return " ".join(questions)


def says_nothing_alone(text: str) -> bool:
    """As "¿Y antes?" does where it follows nothing. What comes close to it in meaning does so by chance."""
    if len(text) > _LONGEST or len(text.split()) > _MOST_EMPTY_WORDS:
        return False
    leans_on_something = _CONTINUES.match(text) or asks_about_the_past(text)  # "Where?" asks for a place
    if not (leans_on_something and _is_a_follow_up(text)):
        return False
    return set(Wording(text).subject).isdisjoint(terms(without_past_cues(text)))


def _is_a_follow_up(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    if _CONTINUES_UNSPACED.match(text):
        return True
    wording = Wording(text)
    if not (wording.is_question or wording.continues) or len(wording.subject) > 1:
        return False
    is_bare = not wording.subject and len(wording.words) <= _BARE_WORDS
    return is_bare or wording.refers_back or wording.continues or bool(_CONTINUES.match(text))


def _stored(service: Service, scope: Scope, session_id: str, before: int) -> list[Said]:
    """Oldest first."""
    limit = 2 * _MOST_QUESTIONS + 1
    latest = read_latest(scope.unfiltered(), session_id, limit=limit, most_bytes=_READ_BYTES, before=before)
    shown = shown_messages(service.database.get(latest), utc_now(), outdated="keep")
    return [Said(message.role, message.content) for message in reversed(shown)]
