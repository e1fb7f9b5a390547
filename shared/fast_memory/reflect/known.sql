-- name: states
SELECT to_json(m) FROM memories m
WHERE user_id = :user_id AND kind <> 'event' AND NOT series AND (expires_at IS NULL OR expires_at > :now) AND {memory_in_scope}
ORDER BY key IS NOT DISTINCT FROM 'name' DESC, subject IS NULL AND key IS NOT NULL DESC,
    importance DESC, last_observed_at DESC LIMIT :limit;
