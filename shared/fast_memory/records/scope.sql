-- Which rows are within a scope. A statement includes one of these as {name}, and takes `Scope.parameters`.

-- name: for_this_agent
(agent_id IS NULL OR :every_agent OR agent_id = :agent_id)

-- name: has_the_metadata
(CAST(:metadata AS jsonb) IS NULL OR CAST(metadata AS jsonb) @> :metadata)

-- name: memory_in_scope
-- A past version has no flagged status of its own, so there its reason stands for one.
({for_this_agent} AND (:sensitive OR NOT sensitive) AND {has_the_metadata}
    AND (CAST(:categories AS text[]) IS NULL OR category = ANY(:categories))
    AND (:flagged OR (erase_at IS NULL AND (status = 'active' OR (status <> 'flagged' AND flag_reason IS NULL))))
    AND (CAST(:as_of AS timestamptz) IS NULL OR observed_at <= :as_of)
    AND (:flagged OR status = 'active' OR ended_at > :as_of OR (:history AND NOT refined)))

-- name: unrestricted
({for_this_agent} AND (:sensitive OR NOT sensitive) AND (:flagged OR NOT flagged))

-- name: loan_holds
(space IS NULL OR :flagged OR space = ANY(CAST(:lenders AS text[])) OR memory_id = ANY(CAST(:upheld AS text[])))

-- name: message_in_scope
-- A message has no category, so a filter on categories leaves it out.
(:messages AND {unrestricted} AND {has_the_metadata} AND CAST(:categories AS text[]) IS NULL
    AND (CAST(:as_of AS timestamptz) IS NULL OR created_at <= :as_of))
