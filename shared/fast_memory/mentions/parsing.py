"""A message's sentences and words, worked out once however many facts are looked for in it."""

from functools import cached_property

from fast_memory.mentions.wording import cues_of
from fast_memory.records.rows import Message
from fast_memory.text.sentences import sentences
from fast_memory.text.terms import Word, spans, terms


class Sentence:
    def __init__(self, text: str, offset: int) -> None:
        self.text, self.offset = text, offset
        self.terms = set(terms(text))

    @cached_property
    def cues(self) -> set[str]:
        return cues_of(self.terms)

    @cached_property
    def words(self) -> list[Word]:
        return spans(self.text)


class Parsed:
    def __init__(self, message: Message) -> None:
        self.message = message

    @cached_property
    def sentences(self) -> list[Sentence]:
        content = self.message.content
        return [Sentence(content[start:end], start) for start, end in sentences(content)]

    def with_a_term(self, wanted: set[str]) -> list[Sentence]:
        return [sentence for sentence in self.sentences if not wanted.isdisjoint(sentence.terms)]

    def with_a_cue(self, wanted: set[str]) -> list[Sentence]:
        return [sentence for sentence in self.sentences if not wanted.isdisjoint(sentence.cues)]
