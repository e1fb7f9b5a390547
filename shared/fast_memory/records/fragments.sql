-- Parts that several statements share. A statement includes one as {name}.

-- name: ties_of_m
SELECT json_agg(t ORDER BY starts, kind, memory_id) FROM (
    SELECT memory_id, kind, starts, ends, fact_key, outdated_at, holds_again_at, sensitive, flagged, agent_id, space,
        lent_position, NOT coalesce({unrestricted} AND {loan_holds}, false) AS withheld
    FROM ties WHERE user_id = :user_id AND position = m.position
) t

-- name: all_ties
-- A column for the message `m`.
coalesce(({ties_of_m}), '[]') AS ties

-- name: marks
-- The same, but empty unless one of them changes how the message is shown.
coalesce(({ties_of_m} HAVING bool_or(sensitive OR flagged OR agent_id IS NOT NULL OR outdated_at IS NOT NULL
    OR space IS NOT NULL)), '[]') AS ties

-- name: memory_as_shown
-- The columns that a recall returns.
position, id, content, key, value, unit, kind, category, subject, aliases, importance, confidence, pinned, sensitive, source,
    observed_at, last_observed_at, times_observed, happened_at, ended_at, expires_at, erase_at, agent_id, knowledge_keys,
    metadata, status, flag_reason, supersedes, quote, series, created_at, updated_at

-- name: message_as_shown
position, id, session_id, role, name, content, created_at, agent_id, metadata, sensitive, flagged, NULL AS outdated_at,
    extraction, {all_ties}

-- name: indexed_under_the_terms
-- The positions of the passages that have the rarest term of one of the :groups, or a term that starts with one of the
-- :stems. The latest blocks tell which is rarest.
SELECT DISTINCT found.position FROM generate_series(CAST(:first_block AS integer), :last_block) AS blocks (block), LATERAL (
    SELECT unnest(positions) AS position FROM postings WHERE user_id = :user_id AND block = blocks.block AND term = ANY(ARRAY(
        SELECT rarest.term FROM json_array_elements(:groups) AS groups (terms), LATERAL (
            SELECT choice.term FROM json_array_elements_text(groups.terms) AS choice (term) ORDER BY (
                SELECT coalesce(sum(cardinality(recent.positions)), 0) FROM postings recent WHERE recent.user_id = :user_id
                    AND recent.block IN (:last_block, :last_block - 1, :last_block - 2) AND recent.term = choice.term
            ), length(choice.term) DESC LIMIT 1
        ) rarest
    ))
    UNION ALL
    SELECT unnest(p.positions) FROM unnest(CAST(:stems AS text[])) AS stems (stem), LATERAL (
        SELECT positions FROM postings
        WHERE user_id = :user_id AND block = blocks.block AND term >= stem AND term < stem || chr(1114111) OFFSET 0
    ) p
    OFFSET 0
) found

-- name: user_as_listed
json_build_object('user_id', user_id, 'created_at', created_at, 'timezone', coalesce(timezone, 'UTC'))

-- name: is_a_user
-- A row that only counts the model calls of an unknown id is no user.
next_position > 0

-- name: sibling
subject IS NOT DISTINCT FROM whose AND NOT series AND (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope}

-- name: holding_every_term
-- The positions of the memories and messages that have a term in each range from :terms_from to :terms_to. Each range
-- is one bit of :every_term. The terms may lie in different passages of a long message.
SELECT passage.owner AS position FROM (
    SELECT unnested.position, bit_or(CAST(1 AS bigint) << CAST(ranges.number - 1 AS integer)) AS held
    FROM generate_series(0, (SELECT next_position / :block_size FROM users WHERE user_id = :user_id)) AS blocks (block),
        unnest(CAST(:terms_from AS text[]), CAST(:terms_to AS text[])) WITH ORDINALITY AS ranges (first, last, number),
        LATERAL (
            SELECT unnest(positions) AS position FROM postings
            WHERE user_id = :user_id AND block = blocks.block AND term BETWEEN ranges.first AND ranges.last OFFSET 0
        ) unnested
    GROUP BY unnested.position
) hit, LATERAL (
    SELECT position - part AS owner FROM passages WHERE user_id = :user_id AND position = hit.position LIMIT 1
) passage
GROUP BY passage.owner HAVING bit_or(hit.held) = CAST(:every_term AS bigint)

-- name: catalog_state
SELECT json_build_object('version', version, 'entries', entries, 'published_at', published_at, 'embedded', embedded)
FROM catalog WHERE is_the_row

-- name: embedded_by
-- These two are the expressions of indexes in 007_due_work.sql.
(CASE WHEN embedded_through < next_position THEN '' ELSE coalesce(embedded_with, '') END)

-- name: most_extracted
(CASE WHEN capped_revision = revision THEN capped_to ELSE next_position END)

-- name: sign_bytes
-- A passage's signs as a bytea, without the length that Postgres sends first.
substr(varbit_send(signs), 5)

-- name: blocks_to_pack
SELECT start FROM unnest(CAST(:starts AS integer[])) AS start WHERE start < (
    SELECT packed_through FROM users
    WHERE user_id = :user_id AND (CAST(:lease AS timestamptz) IS NULL OR embedding_until = :lease)
)

-- name: unembedded
-- The condition for a passage that :model has yet to embed.
user_id = :user_id AND model IS DISTINCT FROM :model AND position >= (
    SELECT CASE WHEN embedded_with = :model THEN embedded_through ELSE 0 END FROM users WHERE user_id = :user_id
)

-- name: text_to_embed
-- Of the passage `p`.
json_build_object('position', p.position, 'name', m.name, 'text', coalesce(
    substr(m.content, p.starts + 1, p.ends - p.starts),
    (SELECT content FROM memories WHERE user_id = :user_id AND position = p.position LIMIT 1)
)) FROM p LEFT JOIN LATERAL (
    SELECT name, content FROM messages WHERE user_id = :user_id AND position = p.position - p.part LIMIT 1
) m ON true
