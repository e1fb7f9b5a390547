-- What `previous_response_id` goes on from. What was said stays in `messages`, and is only pointed to.
CREATE TABLE responses (
    user_id      text COLLATE "C" NOT NULL,
    id           text COLLATE "C" NOT NULL,
    previous_id  text COLLATE "C",
    session_id   text COLLATE "C" NOT NULL,
    agent_id     text,
    question_ids text[] NOT NULL,                      -- the user's messages that began the turn
    steps        json NOT NULL,                        -- in order: messages' ids, tool calls and their results
    texts        json,                                 -- for each step that is no stored message; gone after a forget
    created_at   timestamptz NOT NULL,
    PRIMARY KEY (user_id, id)
);
CREATE INDEX sweep_responses ON responses (created_at);
ALTER TABLE responses ALTER user_id SET STATISTICS 0, ALTER session_id SET STATISTICS 0,
    ALTER question_ids SET STATISTICS 0;
