#!/usr/bin/env bash
# The guard must refuse exactly the calls that `contract check` finds in other people's logs, kept beside the checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
logs=../shared/data/transcripts/claude-code
if [ ! -d "$logs" ]; then
  echo "skipped: there is no $logs"
  exit
fi
LOGS=$(realpath "$logs") python -m pytest -q tests/guard/replay.py "$@"
