-- A space is stored as a user: see records/spaces.py. These are for the replies that repeat what a space holds.

-- With these a tie is a loan: see mentions/loans.py. Its memory_id is then a hash of the item as it was lent.
ALTER TABLE ties
    ADD space         text COLLATE "C",                -- a hash of the space's id
    ADD lent_position integer;                         -- of the memory or message, in the space
CREATE INDEX sweep_loans ON ties (space, lent_position, user_id) WHERE space IS NOT NULL;
ALTER TABLE ties ALTER space SET STATISTICS 0;

-- What the schedule has yet to blank in members' replies. It can outlive its space, so user_id is that hash here.
CREATE TABLE forgotten_in_spaces (
    user_id   text COLLATE "C" NOT NULL,
    id        text COLLATE "C" NOT NULL,
    positions integer[],                               -- null: the space was erased
    at        timestamptz NOT NULL,
    PRIMARY KEY (user_id, id)
);
ALTER TABLE forgotten_in_spaces ALTER user_id SET STATISTICS 0;
