-- Parts that several statements share. A statement includes one as {name}.

-- name: ties_of_m
SELECT json_agg(t ORDER BY starts, kind, memory_id) FROM (
    SELECT memory_id, kind, starts, ends, fact_key, outdated_at, holds_again_at, sensitive, flagged, agent_id,
        NOT coalesce({unrestricted}, false) AS withheld
    FROM ties WHERE user_id = :user_id AND position = m.position
) t

-- name: all_ties
-- A column for the message `m`.
coalesce(({ties_of_m}), '[]') AS ties

-- name: marks
-- The same, but empty unless one of them changes how the message is shown.
coalesce(({ties_of_m} HAVING bool_or(sensitive OR flagged OR agent_id IS NOT NULL OR outdated_at IS NOT NULL)), '[]') AS ties

-- name: memory_as_shown
-- The columns that a recall returns.
position, id, content, key, value, unit, kind, category, subject, aliases, importance, confidence, pinned, sensitive, source,
    observed_at, last_observed_at, times_observed, happened_at, ended_at, expires_at, erase_at, agent_id, knowledge_keys,
    metadata, status, flag_reason, supersedes, quote, series, created_at, updated_at

-- name: message_as_shown
position, id, session_id, role, name, content, created_at, agent_id, metadata, sensitive, flagged, NULL AS outdated_at,
    extraction, {all_ties}

-- name: indexed_under_the_terms
-- The positions of the passages that have one of the :terms, or a term that starts with one of the :stems.
SELECT DISTINCT found.position FROM generate_series(0, :last_block) AS blocks (block), LATERAL (
    SELECT unnest(positions) AS position FROM postings WHERE user_id = :user_id AND block = blocks.block AND term = ANY(:terms)
    UNION ALL
    SELECT unnest(p.positions) FROM unnest(CAST(:stems AS text[])) AS stems (stem), LATERAL (
        SELECT positions FROM postings
        WHERE user_id = :user_id AND block = blocks.block AND term >= stem AND term < stem || chr(1114111) OFFSET 0
    ) p
    OFFSET 0
) found

-- name: sibling
subject IS NOT DISTINCT FROM whose AND NOT series AND (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope}
