"""A briefing reads by key and category. Nothing in its choice depends on the date, so it can outlast the day."""

from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.knowledge.profile import Briefing
from fast_memory.recall.budget import choose
from fast_memory.recall.candidates import memory_candidate, message_candidate
from fast_memory.recall.entries import Question
from fast_memory.recall.owners import Owners
from fast_memory.recall.recollect import Recollection, assemble, at_the_time_asked, consult_catalog
from fast_memory.recall.search import Found
from fast_memory.recall.shared import side_by_side, without_outranked
from fast_memory.recall.truth import respect_ties, true_facts
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.service import Service

_sql = SqlFile(__file__)
_AS_LIKE_PATTERN = str.maketrans({"\\": "\\\\", "%": r"\%", "_": r"\_", "*": "%"})


def recollect_briefing(service: Service, scope: Scope, options: RecallOptions, briefing: Briefing) -> Recollection:
    now, scope = utc_now(), at_the_time_asked(service, scope, options)
    at = scope.as_of or now
    owners = Owners(scope, now)
    wanted = {
        "now": now,
        "patterns": [key.translate(_AS_LIKE_PATTERN) for key in briefing.keys],
        "reads": briefing.categories,
        "everything": not (briefing.keys or briefing.categories),
        "readings": service.profile.budgets.series_readings,
        "limit": options.budget_tokens,
    }
    user = owners.user
    unextracted = owners.rows(lambda owner, _: _sql("unextracted", **owner.parameters).reading(Rows.aggregate))
    memories = owners.rows(lambda owner, _: _sql("memories", **owner.parameters, **wanted).reading(Rows.aggregate))
    assert unextracted and memories
    with service.database.transaction(snapshot=True) as transaction:
        transaction.commit(user, unextracted, memories)

    zone = zone_of(user.result, options.timezone)
    facts = true_facts([memory_candidate(row, zone, at) for row in memories.result])
    if scope.spaces:  # each owner's are in this order already
        facts.sort(key=lambda fact: (fact.comes_first, fact.row["importance"], fact.row["observed_at"]), reverse=True)
    corrections = [message_candidate(row, zone) for row in unextracted.result]
    for message in corrections:
        message.unextracted, message.relevant = True, False
    corrections = [message for message in corrections if respect_ties(message, set(), at, history=False)]
    found = Found(user.result, [*facts, *corrections], pinned=sum(fact.comes_first for fact in facts))
    version = consult_catalog(service, found)
    candidates = side_by_side(found.candidates) if scope.spaces else found.candidates
    items = without_outranked(choose(candidates, options.budget_tokens, options.limit, []).items, candidates)
    return assemble(service, options, found, items, now, version, Question(keys=briefing.knowledge_keys))
