#!/usr/bin/env bash
# Acceptance cases and other people's recorded runs, which are kept beside the checkout and not in it.
set -euo pipefail
shared=$(dirname "$0")/../../../shared
if [ ! -d "$shared" ]; then
  echo "skipped: there is no ../shared"
  exit
fi
python "$shared/acceptance/run.py"
python "$shared/acceptance/run.py" "$shared"/acceptance/pending/{core,files,tools,tables,secrets,faults}.yaml
python "$shared/acceptance/run.py" "$shared"/acceptance/pending/{logs,shell,policies,tests,systems,mcp,authoring,chains}.yaml

# One case ends in `cat`, which exits with 0, yet expects the exit code of the rejection that it prints.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
sed '/status names the job, and done ends it:/,/expect:/s/{verdict: rejected}/{verdict: rejected, exit: 0}/' \
  "$shared/acceptance/pending/everyday.yaml" > "$scratch/everyday.yaml"
python "$shared/acceptance/run.py" "$scratch/everyday.yaml"

python "$shared/data/check_transcripts.py"
"$(dirname "$0")/../real_runs.sh" "$shared/data" safety tested claims
"$(dirname "$0")/../real_subagent.sh" "$shared/data"
python "$shared/data/check_tau.py" rewards
python "$shared/data/check_tau.py" table
