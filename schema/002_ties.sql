-- Ties between facts and the sentences that state them, events, and the dates of history. Every new column has a
-- default, so the previous release still runs. What it stored is brought up to date a user at a time: see upgrade/.

-- One row for each stretch of a message that is tied to a fact. It holds no text, and outlives an expired fact.
CREATE TABLE ties (
    user_id     text COLLATE "C" NOT NULL,
    position    integer NOT NULL,                      -- of the message
    memory_id   text COLLATE "C" NOT NULL,
    kind        text NOT NULL,                         -- see records/ties.py
    starts      integer NOT NULL,                      -- character offsets in the message
    ends        integer NOT NULL,
    fact_key    text COLLATE "C",                      -- a hash of the fact's key and subject
    outdated_at timestamptz,                           -- these follow the fact
    holds_again_at timestamptz,                        -- its value has come back
    sensitive   boolean NOT NULL,
    flagged     boolean NOT NULL,
    agent_id    text,
    -- memory_id, kind and starts as one. With memory_id itself in this key, the planner would read all of a user's
    -- entries here in place of probing ties_by_memory.
    name        text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, position, name)
);
CREATE INDEX ties_by_memory ON ties (user_id, memory_id);
CREATE INDEX ties_by_key ON ties (user_id, fact_key) WHERE fact_key IS NOT NULL;
CREATE INDEX ties_next_outdated ON ties (user_id, outdated_at) WHERE outdated_at IS NOT NULL;
ALTER TABLE ties ALTER user_id SET STATISTICS 0, ALTER fact_key SET STATISTICS 0;

ALTER TABLE memories
    ADD happened_at timestamptz,                       -- an event's own date
    ADD ended_at    timestamptz,                       -- when a past version stopped being the current one
    ADD refined     boolean NOT NULL DEFAULT false,    -- it gave way to other words for the same thing, and still holds
    ADD aliases     json NOT NULL DEFAULT '[]',        -- the subject's other names
    ADD by_subject  boolean NOT NULL DEFAULT false,    -- its subject is the named speaker who said it
    ADD erase_at    timestamptz,                       -- the user asked, in a conversation, to have it forgotten
    ADD untied      boolean NOT NULL DEFAULT true,     -- it has a quote that no tie leads to
    ADD watch       text COLLATE "C";                  -- how a new message finds it, if it is restricted or ends
CREATE INDEX memories_by_subject ON memories (user_id, lower(subject)) WHERE subject IS NOT NULL;
CREATE INDEX memories_untied ON memories (user_id, position) WHERE untied AND quote IS NOT NULL;
CREATE INDEX memories_watched ON memories (user_id, watch) WHERE watch IS NOT NULL;
CREATE INDEX sweep_to_erase ON memories (erase_at) WHERE erase_at IS NOT NULL;
ALTER TABLE memories ALTER watch SET STATISTICS 0;
ALTER INDEX memories_by_subject ALTER 2 SET STATISTICS 0;
DROP INDEX memories_quoted;

ALTER TABLE conversations
    ADD summary_until  timestamptz,                    -- from then on the summary may state what no longer holds
    ADD reserved_until timestamptz;                    -- a request is extracting, and wants the results itself
CREATE INDEX conversations_summarised ON conversations (user_id, session_id) WHERE summary IS NOT NULL;

ALTER TABLE users
    ADD format           smallint NOT NULL DEFAULT 1,  -- of this user's rows
    ADD upgraded_through integer NOT NULL DEFAULT -1;  -- how far the upgrade to the next has come, as a position
CREATE INDEX sweep_formats ON users (format);
