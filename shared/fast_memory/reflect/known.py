"""What the extracting model is shown of memory: the people, and the facts that the messages may change."""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from fast_memory.adapters.statements import SqlFile
from fast_memory.facts.subjects import Subjects, read_subjects
from fast_memory.recall.candidates import day_of
from fast_memory.recall.context import LABEL_LENGTH
from fast_memory.recall.recollect import recollect
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import Memory
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.memories import read_memories
from fast_memory.text.blocks import as_line
from fast_memory.text.comparing import plain

_sql = SqlFile(__file__)
_RELATED = RecallOptions(budget_tokens=400, min_score=0)  # so that it goes by meaning even if all would fit
_MOST_BYTES = 2_800
_MOST_STATES = 100
_MOST_PEOPLE = 20


@dataclass
class Known:
    facts: list[Memory] = field(default_factory=list)
    subjects: Subjects = field(default_factory=lambda: Subjects([]))
    text: str = ""
    zone: ZoneInfo = field(default_factory=lambda: ZoneInfo("UTC"))

    @property
    def users_names(self) -> list[str]:
        names = [str(fact.value) for fact in self.facts if (fact.key, fact.subject) == ("name", None) and fact.value]
        return names + [name.split()[0] for name in names if name.split()]

    def by_label(self, key: object) -> Memory | None:
        """A fact without a key is shown under its label, so that it too can be changed or ended."""
        return next((fact for fact in self.facts if fact.key is None and key == _label(fact)), None)

    def by_name(self, name: str) -> Memory | None:
        """The one fact whose line starts like this, or else the one under this key. A state goes before events."""
        name = name.partition(": ")[0].strip()
        named = [fact for fact in self.facts if name == _name(fact, self.zone)]
        named = named or [fact for fact in self.facts if name == (fact.key or _label(fact))]
        named = [fact for fact in named if not fact.is_event] or named
        return named[0] if len(named) == 1 else None

    def was_shown(self, new: Memory) -> bool:
        return any(fact.slot == new.slot or (new.key and fact.fact_key == new.fact_key) for fact in self.facts)


def read_known(service: Service, scope: Scope, said: str, zone: ZoneInfo) -> Known:
    """What matches comes first. Other states follow, since "they laid me off" shares no word with the job."""
    related = recollect(service, scope.facts_only(), _RELATED, said, history=False, with_catalog=False).facts
    ids = [fact.row["id"] for fact in related if fact.relevant]
    matching, subjects = read_memories(scope, ids), read_subjects(scope)
    states = _sql("states", **scope.parameters, now=utc_now(), limit=_MOST_STATES).all(Memory)
    service.database.run(matching, states, subjects)

    shown, room = {}, _MOST_BYTES
    for fact in [*matching.result[: _MOST_STATES // 5], *states.result]:
        size = len(_line(fact, zone).encode()) + 1
        if fact.id not in shown and size <= room:
            shown[fact.id] = fact
            room -= size
    people = [" = ".join([one.name, *one.aliases]) for one in subjects.result[:_MOST_PEOPLE]]
    lines = [as_line(f"People: {'; '.join(people)}")] if people else []
    lines += sorted(_line(fact, zone) for fact in shown.values())
    return Known([*shown.values()], Subjects(subjects.result), "\n".join(lines), zone)


def _line(fact: Memory, zone: ZoneInfo) -> str:
    value = f" = {fact.value}" if fact.value is not None and plain(fact.value) not in plain(fact.content) else ""
    return as_line(f"{_name(fact, zone)}: {fact.content}{value}")


def _name(fact: Memory, zone: ZoneInfo) -> str:
    about = f" ({fact.subject})" if fact.subject else ""
    when = f" event {day_of(fact.dated_at.isoformat(), zone)}" if fact.is_event else ""
    return f"{fact.key or _label(fact)}{about}{when}"


def _label(fact: Memory) -> str:
    return f"#{fact.id[:LABEL_LENGTH]}"
