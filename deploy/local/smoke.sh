#!/usr/bin/env bash
# Runs the functions under `sam local invoke` and `sam local start-api`. Needs Docker, the SAM CLI, uv and curl.
set -euo pipefail
cd "$(dirname "$0")/../.."

export SAM_CLI_TELEMETRY=0 AWS_ACCESS_KEY_ID=local AWS_SECRET_ACCESS_KEY=local AWS_DEFAULT_REGION=us-east-1
case "$(uname -m)" in
  arm64 | aarch64) architecture=arm64 ;;
  *) architecture=x86_64 ;;
esac
port=${PORT:-3000}
build=.aws-sam/smoke  # apart from the build that `sam deploy` uploads
compose=(docker compose --file deploy/local/compose.yaml)
options=(--template "$build/template.yaml" --parameter-overrides "Architecture=$architecture"
  --env-vars deploy/local/env.json --docker-network fast-memory-local)

expect() {
  local reply
  reply=$("${@:2}")
  grep -q -- "$1" <<<"$reply" || { echo "FAILED: no '$1' in: $reply" >&2; exit 1; }
  echo "ok: $1"
}
invoke() { sam local invoke "$1Function" --event "deploy/local/events/$2.json" "${options[@]}"; }
post() {
  curl --silent --show-error --retry 60 --retry-connrefused --retry-delay 2 "http://127.0.0.1:$port$1" \
    --header 'Authorization: Bearer local-service-key' --header 'Content-Type: application/json' --data "$2"
}

api=
trap '[ -z "$api" ] || kill "$api"; "${compose[@]}" down' EXIT
LAYER_ARCHITECTURE=$architecture sam build --build-dir "$build" --parameter-overrides "Architecture=$architecture"
"${compose[@]}" up --detach --wait
"${compose[@]}" run --rm create-table
FAST_MEMORY_DATABASE_URL=postgresql://postgres:local@127.0.0.1:54329/postgres uv run fast-memory migrate

expect created invoke Remember remember
expect Porto invoke Answer answer
expect '"batchItemFailures": \[\]' invoke Reflect reflect
expect '"memories"' invoke Expire expire
expect forgotten invoke Forget forget

sam local start-api --port "$port" "${options[@]}" &
api=$!
expect created post /v1/remember '{"user_id": "ben", "memories": [{"content": "Plays the cello"}]}'
expect cello post /v1/recall '{"user_id": "ben", "query": "Which instrument?"}'
echo "The smoke test passed."
