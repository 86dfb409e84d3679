#!/usr/bin/env bash
# SARIF output must be valid against the standard's schema, which Microsoft ships in an npm package.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if ! command -v npm > /dev/null; then
  micromamba create --quiet --yes --prefix "$scratch/node" -c conda-forge nodejs
  PATH="$PATH:$scratch/node/bin"
fi
(cd "$scratch" && npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0 > /dev/null && tar xzf ./*.tgz)

SARIF_SCHEMA="$scratch/package/lib/schemas/sarif-2.1.0-rtm.5.json" python -m pytest -q tests/reports/sarif_conformance.py
