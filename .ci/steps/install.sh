#!/usr/bin/env bash
# The wheel and a git URL must each give a program that works away from the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$checkout/examples/expire-trials" job
export CONTRACTLANG_HOME="$scratch/home"

python -m venv installed
pip_() { installed/bin/python -m pip --quiet --disable-pip-version-check "$@"; }
pip_ wheel --no-deps --wheel-dir dist "$checkout"

for source in dist/*.whl "git+file://$checkout"; do
  pip_ install "$source"
  installed/bin/contract check job/expire-trials.contract job/runs/all-moved > /dev/null
  status=0
  installed/bin/contractlang check job/expire-trials.contract job/runs/one-missed > report.txt || status=$?
  [ "$status" = 1 ] && grep -q "49 of 50" report.txt || { cat report.txt; exit 1; }
  installed/bin/contract --help > /dev/null
  installed/bin/contract explain unknown-name > /dev/null
  installed/bin/contract init new.contract > /dev/null
  rm new.contract
  installed/bin/contract compile job/expire-trials.contract --out schemas > /dev/null
  installed/bin/contract check job/expire-trials.contract job/runs/all-moved --format html --output page.html
  pip_ uninstall --yes contractlang
  echo "works when installed from $source"
done
