-- Finds the responses whose tool calls or results repeat what a space has forgotten: see store/responses.py.
ALTER TABLE responses ADD loans text[];
CREATE INDEX sweep_response_loans ON responses USING gin (loans) WHERE loans IS NOT NULL;
ALTER TABLE responses ALTER loans SET STATISTICS 0;
