-- name: subjects
SELECT to_json(s) FROM (
    SELECT DISTINCT ON (lower(subject)) subject AS name, aliases, position,
        bool_or(source <> 'extracted') OVER (PARTITION BY lower(subject)) AS is_callers
    FROM memories WHERE user_id = :user_id AND subject IS NOT NULL AND {memory_in_scope}
    ORDER BY lower(subject), json_array_length(aliases) DESC, position DESC
) s ORDER BY position DESC LIMIT 1000;

-- name: memories
SELECT to_json(m) FROM (SELECT DISTINCT lower(name) AS name FROM unnest(CAST(:names AS text[])) AS given (name)) wanted,
    LATERAL (SELECT * FROM memories WHERE user_id = :user_id AND subject IS NOT NULL AND lower(subject) = wanted.name OFFSET 0) m;
