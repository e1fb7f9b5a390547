"""Finds a fact's ties in a run of messages. The closer a sentence is to the source, the less it needs to show."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fast_memory.mentions.parsing import Parsed
from fast_memory.mentions.reading import Clause, read_clauses, read_sentences
from fast_memory.mentions.responses import FILLERS, responses
from fast_memory.mentions.sources import source_spans
from fast_memory.mentions.wording import Strength, Wording
from fast_memory.records.rows import Memory, Message
from fast_memory.records.ties import DOUBTFUL, Tie, TieKind
from fast_memory.text.comparing import is_against
from fast_memory.text.cues import CONJUNCTIONS
from fast_memory.text.forgetting import likely_requests
from fast_memory.text.persons import person_at
from fast_memory.text.sentences import Span, is_question, overlaps, sentences
from fast_memory.text.terms import spans, terms

_BEFORE_A_PLACE = re.compile(r"\b(?:in|to|from|at|near|en|à|a|nach|aus|в|из) $")
_PAST = re.compile(r"(?<=\bi )\w+ed\b|(?<=\byou )\w+ed\b|\b(?:was|were|had|used to|once)\b")
_JOINING = frozenset(terms(CONJUNCTIONS))  # unlike "and", these are terms
_TELLING_DIGITS = 3
NEXT_MESSAGES = 6  # after a source, in which a sentence can be its echo


class _Rest(NamedTuple):
    """What the user's last message has of a fact's words outside its ties."""

    has_the_value: bool
    topic: set[str]


def as_tie(fact: Memory, kind: TieKind, span: Span) -> Tie:
    return Tie(memory_id=fact.id, kind=kind, starts=span[0], ends=span[1], **passed_on(fact))


def passed_on(fact: Memory) -> dict[str, Any]:
    """What the fact's ties take from it."""
    return {
        "fact_key": fact.fact_key,
        "outdated_at": fact.outdated_at,
        "sensitive": fact.sensitive,
        "flagged": fact.status == "flagged" or fact.erase_at is not None,
        "agent_id": fact.agent_id,
    }


class Finder:
    """Give it one conversation's messages in order."""

    def __init__(self, wording: Wording, *, everywhere: bool = False) -> None:
        """`everywhere`: also tie what is no source or echo. That is needed only to withhold a fact or to forget it."""
        self._wording, self._fact = wording, wording.fact
        self._everywhere = self._fact.reaches_far or (everywhere and not self._fact.is_only_its_sentences)
        self._since_source = NEXT_MESSAGES + 1
        self._question: Message | None = None  # the user's last message
        self._questions_ties: list[Tie] = []
        self._questions_rest: _Rest | None = None  # read when it is first needed
        self._previous: Message | None = None

    def pass_over(self, message: Message) -> None:
        """For a message whose ties are known."""
        self._advance(message, [tie for tie in message.ties if tie.memory_id == self._fact.id])

    def read(
        self, message: Message, *, other_quotes: Sequence[str] = (), was_shown: bool = False, came_with: bool = False
    ) -> list[tuple[Message, Tie]]:
        """`was_shown`: it is a reply whose prompt held the fact. `came_with`: one request brought them both."""
        sources = source_spans(self._wording, message, other_quotes)
        found = [(message, as_tie(self._fact, "source", span)) for span in sources]
        if sources:
            found += self._question_answered(message, sources)
            self._since_source = 0
        if self._since_source <= NEXT_MESSAGES or was_shown or came_with or self._everywhere:
            for clause in read_clauses(self._wording, message):
                if not any(overlaps(clause.span, source) for source in sources):
                    tied = self._judge(clause, message, was_shown, came_with)
                    found += [(message, as_tie(self._fact, *tied))] if tied else []
        # Soon after its source, a request to forget means the fact, whatever it calls it.
        if message.role == "user" and self._since_source <= NEXT_MESSAGES and not sources:
            found += [(message, as_tie(self._fact, "elsewhere", span)) for span in likely_requests(message.content)]
        if message.role == "assistant" and self._answers_source:  # it often goes on about the fact in other words
            if self._question and self._previous is self._question:
                known = [tie.span for _, tie in found]
                for response in responses(self._wording, self._question, self._questions_ties, message, known):
                    found.append((message, as_tie(self._fact, "aside", response)))
            found.append((message, as_tie(self._fact, "reply", (0, len(message.content)))))
        self._advance(message, [tie for tied, tie in found if tied is message])
        return found

    def read_alone(self, parsed: Parsed) -> Iterator[tuple[Message, Tie]]:
        """For a message that was found by its words, whatever came before it."""
        if not self._everywhere:
            return
        message, wording = parsed.message, self._wording
        if wording.naming_terms:
            telling = parsed.with_a_term(wording.naming_terms)
        else:
            telling = parsed.with_a_cue(wording.naming_cues)
        if not self._fact.is_delicate:  # no other sentence could get a tie
            telling = [sentence for sentence in telling if wording.has_enough_words(sentence.terms)]
        sources = [tie.span for tie in message.ties if (tie.memory_id, tie.kind) == (self._fact.id, "source")]
        for clause in read_sentences(wording, message, telling, by_topic=False):
            named_at = (clause.mention.start, clause.mention.end) if clause.mention else clause.span
            is_the_source = any(overlaps(named_at, source) for source in sources)
            if not is_the_source and (tied := self._judge_elsewhere(clause, message)):
                yield message, as_tie(self._fact, *tied)

    @property
    def _answers_source(self) -> bool:
        return any(tie.kind in ("source", "request") for tie in self._questions_ties)

    def _advance(self, message: Message, ties: list[Tie]) -> None:
        is_source = any(tie.kind in ("source", "request") for tie in ties)
        self._since_source = 1 if is_source else self._since_source + 1
        self._previous = message
        if message.role == "user":
            self._question, self._questions_ties, self._questions_rest = message, ties, None

    def _question_answered(self, answer: Message, sources: list[Span]) -> list[tuple[Message, Tie]]:
        """A bare "yes" has its meaning from the question, which is then a source too."""
        question = self._previous
        said = " ".join(answer.content[start:end] for start, end in sources)
        if question is None or question.role != "assistant" or self._wording.topic_in(said) or len(terms(said)) > 3:
            return []
        asking = [span for span in sentences(question.content) if is_question(question.content[slice(*span)])]
        named = [clause.span for clause in read_clauses(self._wording, question)]
        return [
            (question, as_tie(self._fact, "source", span))
            for span in asking
            if any(overlaps(span, clause) for clause in named)
        ]

    def _judge(self, clause: Clause, message: Message, was_shown: bool, came_with: bool) -> tuple[TieKind, Span] | None:
        mention, is_near = clause.mention, self._since_source <= NEXT_MESSAGES
        strength = mention.strength if mention else 0
        if came_with and message.role == "user" and mention and clause.about != "other":
            if clause.states or (clause.about == "same" and self._is_like_the_fact(clause, message)):
                return "source", clause.span
            is_a_long_number = sum(map(str.isdecimal, message.content[mention.start : mention.end])) >= _TELLING_DIGITS
            if strength >= Strength.WORD or is_a_long_number:
                return "elsewhere", clause.span
        if is_near or was_shown:
            says_only_that = clause.about == "same" and strength >= Strength.NAME and not self._besides(clause, message)
            if (clause.states or says_only_that) and self._is_like_the_fact(clause, message):
                return "echo", clause.span
            if message.role == "assistant" and (kind := self._judge_reply(clause, was_shown)):
                return kind, clause.span
            if clause.states or (strength >= Strength.NAME and clause.about == "same"):
                return "elsewhere", clause.span
            if mention and strength >= Strength.NAME and clause.about == "unknown":
                # It may be a namesake, as in "Is Jordan safe to visit?". Without the name, the rest tells nothing.
                return "elsewhere", clause.span if clause.topic else (mention.start, mention.end)
        return self._judge_elsewhere(clause, message) if self._everywhere else None

    def _judge_reply(self, clause: Clause, was_shown: bool) -> TieKind | None:
        if clause.about == "other" and not self._answers_source:
            return None
        mention = clause.mention
        is_direct = any(tie.kind not in DOUBTFUL for tie in self._questions_ties)
        # If the user used the word for something else, that is what the reply is about.
        rest = self._questions_rest = self._questions_rest or self._read_the_rest()
        if mention:
            is_theirs = rest.has_the_value and not (is_direct and clause.about == "same")
            is_clear = mention.strength >= Strength.WORD or (mention.strength and (is_direct or was_shown))
            return "aside" if is_clear and not is_theirs else None
        named = {word for word in clause.topic - rest.topic if word in self._wording.own_words or not word.isascii()}
        is_held = self._fact.status == "flagged"
        return "aside" if is_direct and named and (clause.about == "same" or is_held) else None

    def _judge_elsewhere(self, clause: Clause, message: Message) -> tuple[TieKind, Span] | None:
        if clause.has_enough_words and (tied := self._surely_elsewhere(clause, message)):
            return tied
        # A reply that speaks of "people with hepatitis" still gives the user's away.
        gives_it_away = clause.about != "other" or (self._fact.sensitive and message.role == "assistant")
        is_named = clause.mention is not None and clause.mention.strength >= self._wording.telling_strength
        is_doubtful = clause.states or (is_named and gives_it_away)
        is_withheld = self._fact.is_delicate or (self._fact.is_restricted and clause.has_enough_words)
        return ("maybe", clause.span) if is_doubtful and is_withheld else None

    def _surely_elsewhere(self, clause: Clause, message: Message) -> tuple[TieKind, Span] | None:
        mention = clause.mention
        if self._says_it_again(clause, message):
            return "echo", clause.span
        if mention and mention.strength == Strength.IDENTIFIER:
            return "elsewhere", (mention.start, mention.end)
        if clause.states:
            return "elsewhere", clause.span
        if mention and self._is_the_same_name(clause, message):
            return "elsewhere", (mention.start, mention.end)
        return None

    def _is_the_same_name(self, clause: Clause, message: Message) -> bool:
        """An unfamiliar name points at one thing wherever it stands, and so does that of a relative or a pet."""
        assert clause.mention
        if clause.mention.strength == Strength.UNUSUAL:
            return not (clause.about == "other" and clause.topic)
        if not (clause.mention.strength == Strength.NAME and self._wording.names_a_being):
            return False
        said = message.content[slice(*clause.span)]
        names_others = any(person_at(said, word) == "relation" and word[2] not in clause.topic for word in spans(said))
        may_be_a_place = _BEFORE_A_PLACE.search(message.content, 0, clause.mention.start) is not None
        return not (names_others or may_be_a_place)

    def _read_the_rest(self) -> _Rest:
        tied = [tie.span for tie in self._questions_ties]
        clauses = read_clauses(self._wording, self._question) if self._question else ()
        untied = [clause for clause in clauses if not any(overlaps(clause.span, span) for span in tied)]
        return _Rest(any(clause.mention for clause in untied), {word for clause in untied for word in clause.topic})

    def _says_it_again(self, clause: Clause, message: Message) -> bool:
        """Far from any source, only a plain statement is sure to be the fact itself: "I live in Oslo"."""
        if not (self._fact.outdated_at and clause.states and clause.about == "same"):
            return False
        return len(self._besides(clause, message)) <= 1 and self._is_like_the_fact(clause, message)

    def _besides(self, clause: Clause, message: Message) -> set[str]:
        own = terms(f"{self._fact.content} {self._fact.quote or ''}")
        said = message.content[slice(*clause.span)]
        return set(terms(said)).difference(own, clause.topic, FILLERS, _JOINING)

    def _is_like_the_fact(self, clause: Clause, message: Message) -> bool:
        """It stops being true when the fact does: it is no question, denial or story, and says little else."""
        said, own = message.content[slice(*clause.span)], f"{self._fact.content} {self._fact.quote}".lower()
        tells_a_story = any(word not in own for word in _PAST.findall(said.lower()))
        if is_question(said) or tells_a_story or is_against(said) != is_against(self._fact.content):
            return False
        if not self._besides(clause, message):
            return True
        # With one of its words replaced, it is another fact: "sugar in my coffee" beside "sugar in my tea".
        lacking = set(terms(self._fact.content)).intersection(self._wording.said_words).difference(terms(said))
        return bool(clause.topic) and not any(map(self._wording.is_topic, lacking))
