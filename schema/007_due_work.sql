-- With these the schedule reads only the work that is due. A statement must repeat an index's expression and condition
-- word for word. On large tables, first build them yourself with CREATE INDEX CONCURRENTLY.

ALTER TABLE users
    ADD IF NOT EXISTS capped_to       integer,         -- the user had no more extracted memories than this
    ADD IF NOT EXISTS capped_revision bigint;          -- at this revision

-- The most extracted memories that a user can have: each has taken a position.
CREATE INDEX IF NOT EXISTS sweep_cap ON users ((CASE WHEN capped_revision = revision THEN capped_to ELSE next_position END))
    WHERE next_position > 0;
-- The model that has embedded all of a user's passages, or '' if none has.
CREATE INDEX IF NOT EXISTS sweep_embedded ON users
    ((CASE WHEN embedded_through < next_position THEN '' ELSE coalesce(embedded_with, '') END), user_id)
    WHERE next_position > 0;
CREATE INDEX IF NOT EXISTS sweep_history ON memories (updated_at) WHERE status IN ('superseded', 'retired') AND position >= 0;
CREATE INDEX IF NOT EXISTS sweep_distilled ON messages (extraction) WHERE extraction = 'done' AND position >= 0;
