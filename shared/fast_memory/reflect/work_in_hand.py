""" "Remove my address" is an edit, and no request to forget, while the conversation has something to remove it from."""

from fast_memory.mentions.wording import Wording
from fast_memory.records.rows import Memory, Message
from fast_memory.text.personal_details import names_a_piece_of_work
from fast_memory.text.persons import person_at
from fast_memory.text.sentences import sentences
from fast_memory.text.terms import spans

RECENT_MESSAGES = 6
_MOST_SENTENCES = 2  # of a remark


def may_be_an_edit(fact: Memory, recent: list[Message]) -> bool:
    """Whether the messages before the request name a piece of work, or have the fact's value in what could be one."""
    if any(names_a_piece_of_work(message.content) for message in recent):
        return True
    wording = Wording(fact)
    return any(wording.is_in(message.content) and not _is_a_remark_on_the_user(message) for message in recent)


def _is_a_remark_on_the_user(message: Message) -> bool:
    """The user's "My number is ...", or the assistant's "Your number is ...". Its drafts say "me", or name nobody."""
    text = message.content
    persons = {person_at(text, word) for word in spans(text)}
    is_on_the_user = "speaker" in persons if message.role == "user" else persons - {None} == {"listener"}
    return is_on_the_user and len(sentences(text)) <= _MOST_SENTENCES
