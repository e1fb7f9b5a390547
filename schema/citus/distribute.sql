-- Spreads the tables over a Citus cluster by user, with all of one user's rows on one node.
-- Run it once on the coordinator, after the migrations:
--
--     psql "$FAST_MEMORY_DATABASE_URL" -v ON_ERROR_STOP=1 -f schema/citus/distribute.sql

CREATE EXTENSION IF NOT EXISTS citus;

SELECT create_distributed_table('users', 'user_id');
SELECT create_distributed_table('memories', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('messages', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('ties', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('conversations', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('passages', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('packs', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('vectors', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('postings', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('tombstones', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('responses', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('receipts', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('unlogged_erasures', 'user_id', colocate_with => 'users');
SELECT create_distributed_table('forgotten_in_spaces', 'user_id', colocate_with => 'users');

-- The catalog is read beside any user's rows, so every node has a copy.
SELECT create_reference_table('catalog');
SELECT create_reference_table('catalog_uploads');
SELECT create_reference_table('catalog_entries');
SELECT create_reference_table('catalog_pages');
SELECT create_reference_table('catalog_vectors');
