-- Which rows are within a scope. A statement includes one of these as {name}, and takes `Scope.parameters`.

-- name: for_this_agent
(agent_id IS NULL OR :every_agent OR agent_id = :agent_id)

-- name: has_the_metadata
(CAST(:metadata AS jsonb) IS NULL OR CAST(metadata AS jsonb) @> :metadata)

-- name: memory_in_scope
({for_this_agent} AND (:sensitive OR NOT sensitive) AND (:flagged OR status <> 'flagged') AND {has_the_metadata}
    AND (CAST(:categories AS text[]) IS NULL OR category = ANY(:categories)))

-- name: message_in_scope
-- A message has no category, so a filter on categories leaves it out.
(:messages AND {for_this_agent} AND (:sensitive OR NOT sensitive) AND (:flagged OR NOT flagged) AND {has_the_metadata}
    AND CAST(:categories AS text[]) IS NULL)
