-- name: lock
-- Puts all changes to the catalog in a row. Readers do not wait for it.
INSERT INTO catalog (is_the_row) VALUES (true) ON CONFLICT (is_the_row) DO UPDATE SET is_the_row = true;

-- name: start
INSERT INTO catalog_uploads (version, total, started_at) VALUES (:version, :total, :now);

-- name: upload
SELECT to_json(u) FROM catalog_uploads u WHERE version = :version;

-- name: abandoned
SELECT to_json(version) FROM catalog_uploads WHERE started_at < :before;

-- name: add_entries
INSERT INTO catalog_entries (version, number, key, entry)
SELECT :version, number, key, CAST(entry AS json) FROM json_to_recordset(:rows) AS r (number integer, key text, entry text);

-- name: add_pages
INSERT INTO catalog_pages (version, page, part, lists)
SELECT :version, page, :part, CAST(lists AS json) FROM json_to_recordset(:rows) AS r (page integer, lists text);

-- name: count_received
UPDATE catalog_uploads SET received = :received WHERE version = :version;

-- name: numbers
SELECT found.* FROM unnest(CAST(:keys AS text[])) AS wanted (key), LATERAL (
    SELECT json_build_array(key, number) FROM catalog_entries WHERE key = wanted.key AND version = :version LIMIT 1
) found;

-- name: switch
UPDATE catalog SET version = :version, entries = :entries, published_at = :now WHERE is_the_row;

-- name: delete_uploads
DELETE FROM catalog_uploads WHERE version = ANY(:versions);

-- name: delete_entries
DELETE FROM catalog_entries WHERE version = ANY(:versions);

-- name: delete_pages
DELETE FROM catalog_pages WHERE version = ANY(:versions);
