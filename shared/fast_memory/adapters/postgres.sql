-- Statements about the connection itself. They touch no table.

-- name: begin
BEGIN ISOLATION LEVEL READ COMMITTED;

-- name: begin_snapshot
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;

-- name: commit
COMMIT;

-- name: rollback
ROLLBACK;

-- name: pid
-- None on Citus, which cannot plan most statements without their parameters, and so is treated as a pooler is.
SELECT to_json(pg_backend_pid()) WHERE current_setting('citus.version', true) IS NULL;

-- name: settings
-- A pooler refuses these at start-up. The planner's hold it to the indexes that start with the user, whatever its
-- statistics say. The idle timeout frees the lock of a Lambda that was frozen or killed while it held one.
SELECT set_config('statement_timeout', :milliseconds, :local),
    set_config('idle_in_transaction_session_timeout', '20s', :local), set_config('jit', 'off', :local),
    set_config('enable_seqscan', 'off', :local), set_config('enable_bitmapscan', 'off', :local),
    set_config('max_parallel_workers_per_gather', '0', :local);

-- name: close_when_idle
-- The server must do it, since Lambda freezes a process between requests.
SELECT set_config('idle_session_timeout', :milliseconds, false);

-- name: plan_once
SELECT set_config('plan_cache_mode', 'force_generic_plan', false);

-- name: plan_again
DISCARD PLANS;

-- name: do_not_wait_for_disk
SELECT set_config('synchronous_commit', 'off', true);
