-- Where the planner expects a user to have few rows, as it does after most of a table was erased, all indexes that
-- start with the user look equally good. It may then read all of a user's rows for each look-up by primary key. These
-- conditions hold for every row that is looked for, and let only a statement that compares the column use the index.
-- On large tables, first build the first three yourself with CREATE INDEX CONCURRENTLY.

CREATE INDEX IF NOT EXISTS memories_at_position ON memories (user_id, position) WHERE position IS NOT NULL;
CREATE INDEX IF NOT EXISTS messages_at_position ON messages (user_id, position) WHERE position IS NOT NULL;
CREATE INDEX IF NOT EXISTS vectors_with_digest ON vectors (user_id, digest) WHERE digest IS NOT NULL;

CREATE INDEX ties_of_memory ON ties (user_id, memory_id) WHERE memory_id IS NOT NULL;

DROP INDEX memories_by_position;
DROP INDEX messages_by_position;
DROP INDEX vectors_by_digest;
DROP INDEX ties_by_memory;
