#!/usr/bin/env bash
# The real Codex, Claude Code, Gemini CLI and Copilot CLI against a scripted model, with no network but loopback.
# AGENT_MODULES may name a node_modules folder that already holds these versions, which docs/reference/guard.md lists.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if ! command -v npm > /dev/null; then
  micromamba create --quiet --yes --prefix "$scratch/node" -c conda-forge nodejs
  PATH="$PATH:$scratch/node/bin"
fi
if ! command -v ip > /dev/null; then
  apt-get update -qq && apt-get install -qq --yes iproute2 > /dev/null
fi
if [ -z "${AGENT_MODULES:-}" ]; then
  npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$scratch/agents" \
    @openai/codex@0.177.3 @anthropic-ai/claude-code@2.1.358 @google/gemini-cli@0.72.0 @github/copilot@1.0.102
  export AGENT_MODULES="$scratch/agents/node_modules"
fi

isolated=(unshare --net)
[ "$(id -u)" = 0 ] || isolated+=(--map-root-user)
"${isolated[@]}" sh -ec 'ip link set lo up; exec "$@"' sh python -m pytest -q tests/guard/agents/end_to_end.py "$@"
