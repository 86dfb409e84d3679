#!/usr/bin/env bash
# In a real Claude Code log, a read-only subagent keeps its policy, and breaks one that denies a tool that it used.
# Usage: real_subagent.sh DATA_FOLDER
set -euo pipefail
log=$1/transcripts/claude-code/subagent-dir/29ccd257-68b1-427f-ae5f-6524b7cb6f20.jsonl
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo 'policy lead  delegate "Explore" under "./look.contract"' > "$scratch/lead.contract"

# The lead called `Task`, which the part may not, so the policy holds only if the two are told apart.
read_only='allow tool read, search
  allow command "ls", "find", "tree", "head", "tail", "wc", "sort", "grep", "cd", "echo", "git log"'

# Takes the part's rules, the verdict, and the labels of the checks that do not hold.
expect() {
  printf 'policy look\nauthority {\n  %s\n}\n' "$1" > "$scratch/look.contract"
  contract check "$scratch/lead.contract" --transcript "$log" --format json -o "$scratch/report.json" || true
  python - "$scratch/report.json" "${@:2}" <<'END'
import json, pathlib, sys
report = json.loads(pathlib.Path(sys.argv[1]).read_bytes())
found = [report["verdict"], *(each["label"] for each in report["findings"] if each["result"] != "held")]
assert found == sys.argv[2:], found
assert any(each.get("part") == "Explore" for each in report["findings"]), "the subagent was not judged"
print("ok:", *found)
END
  rm "$scratch/report.json"
}

expect "$read_only" accepted
expect "$read_only  deny tool \"Read\"" rejected 'Explore: deny tool "Read"'
