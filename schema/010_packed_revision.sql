-- Release 0.1.0 changes passages without their packs, during a deploy or after a rollback. It moves only `revision`.
ALTER TABLE users ADD IF NOT EXISTS packed_revision bigint NOT NULL DEFAULT 0;  -- packs hold only while this is the revision

CREATE INDEX IF NOT EXISTS sweep_stale_packs ON users (packed_through) WHERE packed_through > 0 AND packed_revision <> revision;
