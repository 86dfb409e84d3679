#!/usr/bin/env bash
# Real Neovim, with the settings that docs/reference/editors.md gives.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Debian's Neovim is too old for these settings.
micromamba create --quiet --yes --prefix "$scratch/nvim" -c conda-forge 'nvim>=0.11'
sed -n '/^```lua$/,/^```$/{/^```/!p}' docs/reference/editors.md > "$scratch/init.lua"
cp -r --no-preserve=mode examples/expire-trials "$scratch/shop"
smoke="$PWD/tests/editors/smoke.lua"

cd "$scratch/shop"
unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME
HOME="$scratch/home" CONTRACTLANG_HOME="$scratch/store" \
  timeout 180 "$scratch/nvim/bin/nvim" --clean --headless -u "$scratch/init.lua" -l "$smoke"
