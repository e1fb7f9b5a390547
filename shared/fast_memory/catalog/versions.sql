-- name: state
{catalog_state};

-- name: keyed
SELECT found.* FROM unnest(CAST(:keys AS text[])) AS wanted (key), LATERAL (
    SELECT json_build_array(number, entry) FROM catalog_entries WHERE key = wanted.key AND version = :version LIMIT 1
) found;

-- name: numbered
SELECT json_build_array(number, entry) FROM catalog_entries WHERE version = :version AND number = ANY(:numbers);

-- name: pages
SELECT json_build_array(page, lists) FROM catalog_pages WHERE version = :version AND page = ANY(:pages)
ORDER BY page, part;
