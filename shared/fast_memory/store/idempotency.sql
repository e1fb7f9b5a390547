-- name: get
SELECT to_json(r) FROM receipts r WHERE user_id = :user_id AND key = :key;

-- name: save
INSERT INTO receipts (user_id, key, fingerprint, outcome) VALUES (:user_id, :key, :fingerprint, :outcome)
ON CONFLICT (user_id, key) DO UPDATE SET outcome = excluded.outcome;
