-- Entries on their way to the erasure log, which is outside Postgres. A row is written with its forget, and deleted once
-- the log has it. It can outlive its user, so user_id is a hash here.
CREATE TABLE unlogged_erasures (
    user_id text COLLATE "C" NOT NULL,
    id      text COLLATE "C" NOT NULL,
    entry   json NOT NULL,                             -- see records/erasures.py
    PRIMARY KEY (user_id, id)
);
ALTER TABLE unlogged_erasures ALTER user_id SET STATISTICS 0;

-- Tells a user from one of the same id who was erased earlier. Two steps, so that the table is not rewritten.
ALTER TABLE users ADD generation text;
ALTER TABLE users ALTER generation SET DEFAULT CAST(gen_random_uuid() AS text), ALTER generation SET STATISTICS 0;
