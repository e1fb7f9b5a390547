-- Release 0.1.0 changes passages without their packs, during a deploy or after a rollback, and moves only `revision`.
ALTER TABLE users
    ADD packed_through  integer NOT NULL DEFAULT 0,     -- the passages before this position are also in `packs`
    ADD packed_revision bigint NOT NULL DEFAULT 0,      -- which hold only while this is the revision
    ADD stale_cache     boolean NOT NULL DEFAULT false; -- the cache has entries under a secret that was replaced

CREATE INDEX sweep_stale_packs ON users (packed_through) WHERE packed_through > 0 AND packed_revision <> revision;
CREATE INDEX sweep_stale_cache ON users (stale_cache) WHERE stale_cache;

-- A copy of what a recall reads of `passages`, many to a row. The passages of one row lie in one block of 64 positions,
-- and agree in all but their traits and signs.
CREATE TABLE packs (
    user_id    text COLLATE "C" NOT NULL,
    position   integer NOT NULL,                       -- the first of them
    agent_id   text,
    expires_at timestamptz,
    model      text COLLATE "C",
    sign_bits  integer,                                -- of each
    traits     bytea NOT NULL,
    signs      bytea,
    PRIMARY KEY (user_id, position)
) WITH (toast_tuple_target = 8160);
ALTER TABLE packs ALTER traits SET STORAGE EXTERNAL, ALTER signs SET STORAGE EXTERNAL;  -- they do not compress
ALTER TABLE packs ALTER user_id SET STATISTICS 0, ALTER traits SET STATISTICS 0, ALTER signs SET STATISTICS 0;
