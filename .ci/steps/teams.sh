#!/usr/bin/env bash
# The hooks must work under real pre-commit, and the Action must pass actionlint and install itself.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if ! command -v actionlint > /dev/null || ! command -v shellcheck > /dev/null; then
  micromamba create --quiet --yes --prefix "$scratch/linters" -c conda-forge actionlint shellcheck
  PATH="$PATH:$scratch/linters/bin"
fi
if ! command -v pre-commit > /dev/null; then
  python -m venv "$scratch/hooks"
  "$scratch/hooks/bin/pip" install --quiet --disable-pip-version-check pre-commit
  PATH="$PATH:$scratch/hooks/bin"
fi

PRE_COMMIT_HOME="$scratch/pre-commit" python -m pytest -q tests/teams/with_tools.py
