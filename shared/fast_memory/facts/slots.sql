-- name: current
SELECT to_json(m) FROM unnest(CAST(:slots AS text[])) AS wanted (slot), LATERAL (
    SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('active', 'flagged') LIMIT 1
) m;

-- name: earlier
-- The past versions of these slots that were being observed between the two times.
SELECT to_json(m) FROM unnest(CAST(:slots AS text[])) AS wanted (slot), LATERAL (
    SELECT * FROM memories WHERE user_id = :user_id AND slot = wanted.slot AND status IN ('superseded', 'retired')
        AND last_observed_at >= :earliest AND observed_at <= :latest OFFSET 0
) m;
