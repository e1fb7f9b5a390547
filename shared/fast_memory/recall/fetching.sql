-- name: memories
SELECT json_agg(shown) FROM (
    SELECT {memory_as_shown} FROM unnest(CAST(:positions AS integer[])) AS wanted (place), LATERAL (
        SELECT * FROM memories WHERE user_id = :user_id AND position = wanted.place LIMIT 1
    ) m WHERE (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope}
) shown;

-- name: other_versions
-- Of the facts at these positions: the current version, and the last few earlier ones.
SELECT json_agg(shown) FROM (
    SELECT {memory_as_shown} FROM (
        SELECT DISTINCT m.slot AS wanted_slot FROM unnest(CAST(:positions AS integer[])) AS wanted (place), LATERAL (
            SELECT slot FROM memories WHERE user_id = :user_id AND position = wanted.place
                AND (supersedes IS NOT NULL OR key IS NOT NULL) AND NOT series LIMIT 1
        ) m WHERE (SELECT min(slot) FROM memories WHERE user_id = :user_id AND status IN ('superseded', 'retired')) IS NOT NULL
    ) slots, LATERAL (
        (SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted_slot AND status IN ('active', 'flagged'))
        UNION ALL
        (SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted_slot AND status IN ('superseded', 'retired')
            AND {memory_in_scope} ORDER BY observed_at DESC LIMIT 5)
    ) m WHERE position <> ALL(CAST(:positions AS integer[])) AND (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope}
) shown;

-- name: changed
-- The latest versions that ended in an interval, and those that hold now in their place.
WITH ended AS (
    SELECT * FROM memories WHERE user_id = :user_id AND status IN ('superseded', 'retired') AND NOT series
        AND kind <> 'event' AND ended_at >= :since AND ended_at < :until AND {memory_in_scope}
    ORDER BY ended_at DESC, position DESC LIMIT 30
)
SELECT json_agg(shown) FROM (
    SELECT {memory_as_shown} FROM (
        SELECT * FROM ended
        UNION ALL
        SELECT holding.* FROM (SELECT DISTINCT slot AS wanted_slot FROM ended) slots, LATERAL (
            SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted_slot AND status IN ('active', 'flagged') LIMIT 1
        ) holding
    ) m WHERE (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope}
) shown;

-- name: siblings
-- Of the facts at the positions :leaders: the latest others under the same key, and some under the same first part of it.
SELECT json_agg(shown) FROM (
    SELECT DISTINCT ON (position) {memory_as_shown} FROM (
        SELECT DISTINCT m.key AS wanted_key, split_part(m.key, '.', 1) AS first_part, m.subject AS whose
        FROM unnest(CAST(:leaders AS integer[])) AS wanted (place), LATERAL (
            SELECT key, subject FROM memories WHERE user_id = :user_id AND position = wanted.place
                AND key IS NOT NULL AND NOT series LIMIT 1
        ) m
    ) keys, LATERAL (
        (SELECT * FROM memories WHERE user_id = :user_id AND key = wanted_key AND {sibling}
            ORDER BY kind <> 'event' AND status = 'active' DESC, coalesce(happened_at, observed_at) DESC LIMIT 30)
        UNION ALL
        (SELECT * FROM memories WHERE user_id = :user_id AND key > first_part || '.' AND key < first_part || '/'
            AND status = 'active' AND {sibling} ORDER BY key LIMIT 15)
    ) m WHERE position <> ALL(CAST(:positions AS integer[]))
) shown;

-- name: messages
-- Those at these positions, and a few that the facts at the positions :leaders were drawn from.
SELECT json_agg(shown) FROM (
    SELECT {message_as_shown} FROM (
        SELECT unnest(CAST(:positions AS integer[]))
        UNION
        SELECT source.position FROM unnest(CAST(:leaders AS integer[])) AS leader (place), LATERAL (
            SELECT id FROM memories WHERE user_id = :user_id AND position = leader.place LIMIT 1
        ) fact, LATERAL (
            SELECT position FROM ties WHERE user_id = :user_id AND memory_id = fact.id AND kind = 'source'
            ORDER BY position DESC LIMIT 2
        ) source
    ) AS wanted (place), LATERAL (
        SELECT * FROM messages WHERE user_id = :user_id AND position = wanted.place LIMIT 1
    ) m WHERE {message_in_scope}
) shown;

-- name: vectors
-- One bytea for each position, in order; empty where this model has made no vector.
SELECT (
    SELECT vector FROM vectors WHERE user_id = :user_id AND position = wanted.position
        AND starts_with(digest, :model_tag) AND length(vector) = :dimensions
) FROM unnest(CAST(:positions AS integer[])) WITH ORDINALITY AS wanted (position, place) ORDER BY place;
