-- user_id leads every key, and there are no sequences, triggers, foreign keys or extensions, so the tables can be
-- sharded by user. Every write holds its user's row lock, which is what keeps the tables consistent with each other.
-- Names are COLLATE "C": they are compared exactly, and a prefix is a range of the index.

CREATE TABLE users (
    user_id          text COLLATE "C" PRIMARY KEY,
    secret           text NOT NULL,                    -- keys and encrypts cached answers; a forget replaces it
    revision         bigint NOT NULL DEFAULT 0,        -- moves whenever what a model could be shown does
    next_position    integer NOT NULL DEFAULT 0,       -- numbers memories and passages in order of arrival
    timezone         text,
    has_cache        boolean NOT NULL DEFAULT false,   -- false lets a forget skip DynamoDB
    has_messages     boolean NOT NULL DEFAULT false,   -- false spares a search for messages that repeat a value
    has_forgotten    boolean NOT NULL DEFAULT false,   -- from then on an imported summary might bring something back
    embedded_with    text,                             -- every passage before embedded_through has this model's vector
    embedded_through integer NOT NULL DEFAULT 0,
    embedding_until  timestamptz,                      -- the lease of the worker that is embedding
    calls_since      timestamptz,                      -- model calls in the hour that began then
    calls            integer NOT NULL DEFAULT 0,
    created_at       timestamptz NOT NULL
) WITH (fillfactor = 70);

-- One row for each version of a fact. The versions of one fact share a slot.
CREATE TABLE memories (
    user_id          text COLLATE "C" NOT NULL,
    id               text COLLATE "C" NOT NULL,
    slot             text COLLATE "C" NOT NULL,
    position         integer NOT NULL,
    status           text NOT NULL CHECK (status IN ('active', 'superseded', 'retired', 'flagged')),
    content          text NOT NULL,
    key              text COLLATE "C",
    value            json,
    unit             text,
    kind             text NOT NULL,
    category         text,
    subject          text,
    agent_id         text,
    importance       double precision NOT NULL,
    confidence       double precision NOT NULL,
    pinned           boolean NOT NULL,
    sensitive        boolean NOT NULL,
    series           boolean NOT NULL,
    source           text NOT NULL,
    knowledge_keys   json NOT NULL,
    metadata         json NOT NULL,
    flag_reason      text,                             -- stays on an approved memory
    supersedes       text,
    quote            text,
    sources          jsonb NOT NULL,                   -- [{session_id, message_id, quote}]
    stated_directly  boolean NOT NULL,                 -- a caller said it too, so it does not rest on its sources alone
    times_observed   integer NOT NULL,
    observed_at      timestamptz NOT NULL,
    last_observed_at timestamptz NOT NULL,
    expires_at       timestamptz,
    created_at       timestamptz NOT NULL,
    updated_at       timestamptz NOT NULL,
    PRIMARY KEY (user_id, id)
);
CREATE UNIQUE INDEX memories_current ON memories (user_id, slot) WHERE status IN ('active', 'flagged');
CREATE INDEX memories_history ON memories (user_id, slot) WHERE status IN ('superseded', 'retired');
CREATE INDEX memories_by_position ON memories (user_id, position);
CREATE INDEX memories_by_key ON memories (user_id, key) WHERE key IS NOT NULL;
CREATE INDEX memories_next_expiry ON memories (user_id, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX memories_flagged ON memories (user_id, id) WHERE status = 'flagged';
CREATE INDEX memories_quoted ON memories (user_id, id) WHERE quote IS NOT NULL;

CREATE TABLE messages (
    user_id     text COLLATE "C" NOT NULL,
    session_id  text COLLATE "C" NOT NULL,
    id          text COLLATE "C" NOT NULL,
    position    integer NOT NULL,                      -- its passages are position .. position + parts - 1
    parts       integer NOT NULL,
    role        text NOT NULL CHECK (role IN ('user', 'assistant')),
    name        text,
    content     text NOT NULL,
    agent_id    text,
    metadata    json NOT NULL,
    sensitive   boolean NOT NULL,
    flagged     boolean NOT NULL,
    approved    boolean NOT NULL,
    outdated_at timestamptz,                           -- from then on, something that it states no longer holds
    extraction  text NOT NULL CHECK (extraction IN ('pending', 'done', 'failed', 'never')),
    created_at  timestamptz NOT NULL,
    PRIMARY KEY (user_id, session_id, id)
);
CREATE INDEX messages_by_position ON messages (user_id, position);
-- The condition is always true. It keeps the planner from taking this index for a look-up by id, which would then read
-- the whole conversation: only a statement that repeats the condition can use it.
CREATE INDEX messages_by_session ON messages (user_id, session_id, position) WHERE position >= 0;
CREATE INDEX messages_waiting ON messages (user_id, session_id, position) WHERE extraction IN ('pending', 'failed');
CREATE INDEX messages_next_outdated ON messages (user_id, outdated_at) WHERE outdated_at IS NOT NULL;

CREATE TABLE conversations (
    user_id         text COLLATE "C" NOT NULL,
    session_id      text COLLATE "C" NOT NULL,
    summary         text,
    summary_through integer NOT NULL DEFAULT -1,       -- the position of the last message that the summary covers
    extract_at      timestamptz,                       -- when each kind of background work is due
    summarise_at    timestamptz,
    attempts        integer NOT NULL DEFAULT 0,        -- failures in a row, of extraction
    summary_attempts integer NOT NULL DEFAULT 0,
    leased_until    timestamptz,
    forget_preview  json,                              -- {turn_id, ids}: what a later turn may confirm
    PRIMARY KEY (user_id, session_id)
);

-- The search index. A recall reads all of one user's passages, so they are narrow, and the key covers them: one
-- user's entries lie together however the users' writes were interleaved.
CREATE TABLE passages (
    user_id    text COLLATE "C" NOT NULL,
    position   integer NOT NULL,
    part       smallint NOT NULL,                      -- position - part is its memory or message
    starts     integer NOT NULL,                       -- character offsets in that one's content
    ends       integer NOT NULL,
    traits     bytea NOT NULL,                         -- see search/passages.py
    agent_id   text,
    expires_at timestamptz,
    model      text COLLATE "C",
    signs      bit varying,                            -- of the vector; null with a model: the embedder refused it
    PRIMARY KEY (user_id, position) INCLUDE (traits, agent_id, expires_at, model, signs)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_insert_scale_factor = 0.02);
ALTER TABLE passages ALTER signs SET STORAGE PLAIN;  -- or each comparison would first copy them

CREATE TABLE vectors (
    user_id  text COLLATE "C" NOT NULL,
    position integer NOT NULL,
    digest   text COLLATE "C" NOT NULL,                -- of the model's name and the text, to find a twin
    vector   bytea NOT NULL,                           -- one signed byte for each dimension
    PRIMARY KEY (user_id, position)
);
CREATE INDEX vectors_by_digest ON vectors (user_id, digest);

-- Where each term occurs, 512 positions to a block, so that a write never rewrites a long list.
CREATE TABLE postings (
    user_id   text COLLATE "C" NOT NULL,
    block     integer NOT NULL,
    term      text COLLATE "C" NOT NULL,
    positions integer[] NOT NULL,                      -- once for each occurrence
    PRIMARY KEY (user_id, block, term)
);

-- What outlives a row, without its text: the id of a deleted memory or message, so that a retry or a second import
-- cannot bring it back; and, with closed_at, a slot whose value ended, so that no older observation fills it.
CREATE TABLE tombstones (
    user_id   text COLLATE "C" NOT NULL,
    id        text COLLATE "C" NOT NULL,
    closed_at timestamptz,
    PRIMARY KEY (user_id, id)
);

-- What a request with an Idempotency-Key did, as ids and counts. A replay reads the text from where it is kept.
CREATE TABLE receipts (
    user_id     text COLLATE "C" NOT NULL,
    key         text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL,
    outcome     json NOT NULL,
    PRIMARY KEY (user_id, key)
);

-- Only the schedule reads across users, through these. `position >= 0` keeps users' own statements off them, as above.
CREATE INDEX sweep_expired ON memories (expires_at) WHERE expires_at IS NOT NULL AND position >= 0;
CREATE INDEX sweep_messages ON messages (created_at) WHERE position >= 0;
CREATE INDEX sweep_due ON conversations (least(extract_at, summarise_at))
    WHERE least(extract_at, summarise_at) IS NOT NULL;

-- With statistics, the planner learns that most users are small, and then reads all of a user's rows instead of probing
-- for the few that it needs, which is ruinous for a large user. Without them it plans for a large one.
ALTER TABLE memories ALTER user_id SET STATISTICS 0;
ALTER TABLE messages ALTER user_id SET STATISTICS 0, ALTER session_id SET STATISTICS 0;
ALTER TABLE conversations ALTER user_id SET STATISTICS 0;
ALTER TABLE passages ALTER user_id SET STATISTICS 0;
ALTER TABLE vectors ALTER user_id SET STATISTICS 0;
ALTER TABLE postings ALTER user_id SET STATISTICS 0;

-- Statistics are also samples of the values, and would outlive a forget.
ALTER TABLE users ALTER user_id SET STATISTICS 0, ALTER secret SET STATISTICS 0;
ALTER TABLE memories ALTER content SET STATISTICS 0, ALTER key SET STATISTICS 0, ALTER subject SET STATISTICS 0,
    ALTER category SET STATISTICS 0, ALTER unit SET STATISTICS 0, ALTER quote SET STATISTICS 0,
    ALTER sources SET STATISTICS 0;
ALTER TABLE messages ALTER content SET STATISTICS 0, ALTER name SET STATISTICS 0, ALTER id SET STATISTICS 0;
ALTER TABLE conversations ALTER summary SET STATISTICS 0, ALTER session_id SET STATISTICS 0;
ALTER TABLE postings ALTER term SET STATISTICS 0;
ALTER TABLE vectors ALTER vector SET STATISTICS 0, ALTER digest SET STATISTICS 0;
ALTER TABLE tombstones ALTER user_id SET STATISTICS 0;
ALTER TABLE receipts ALTER user_id SET STATISTICS 0;
