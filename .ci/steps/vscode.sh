#!/usr/bin/env bash
# Builds the extension and uses it in real VS Code (code-server). An argument names a folder to keep screenshots in.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
screenshots=$(realpath -m "${1:-$scratch/screenshots}")
cd "$(dirname "$0")/../../vscode-extension"

if ! command -v chromium > /dev/null || ! command -v ip > /dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium iproute2 fonts-dejavu-core > /dev/null
fi
micromamba create --quiet --yes --prefix "$scratch/code-server" -c conda-forge 'code-server>=4.114'
# It comes with its own Node. On an older one the page loads, but extensions die in silence.
PATH="$scratch/code-server/bin:$PATH"

npm run --silent package
npm test --silent
# The editor asks for no password, so it and the browser get a network of their own, with only loopback.
unshare --net --map-root-user sh -c 'ip link set lo up && exec node test/editor.mjs "$@"' sh "$scratch" "$screenshots"
