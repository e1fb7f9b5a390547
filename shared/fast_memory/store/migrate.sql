-- name: encoding
SELECT to_json(current_setting('server_encoding'));

-- name: lock
-- Held to the end of the transaction, so a second process waits and then finds nothing left to do.
SELECT pg_advisory_xact_lock(hashtext('fast-memory migrations'));

-- name: create_ledger
CREATE TABLE IF NOT EXISTS fast_memory_migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());

-- name: applied
SELECT to_json(name) FROM fast_memory_migrations;

-- name: record
INSERT INTO fast_memory_migrations (name) VALUES (:name);
