"""Mutating a small job."""

import os
from pathlib import Path

from contractlang.testing.results import Suggestion
from contractlang.testing.suggestions import with_suggestion
from tests.helpers import cli, write

HEAD = 'contract job\nunit "A job."\n'
ACCEPTED = "expect: {verdict: accepted}\n"


def mutate(folder, contract, files):
    """The results, after proving that the runs are untouched and that each survivor's clause does its job."""
    write(folder / "runs" / "good", {"run.yaml": ACCEPTED, **files})
    untouched = snapshot(folder / "runs")
    results = results_of(folder, HEAD + contract)
    survivors = [mutant for mutant in results["mutants"] if mutant["caught"] is False]
    assert all(mutant["suggestion"] for mutant in survivors), survivors
    amended = HEAD + contract
    for section, clause in dict.fromkeys((m["suggestion"]["section"], m["suggestion"]["clause"]) for m in survivors):
        amended = with_suggestion(amended, Suggestion(section, clause))
    if survivors:
        again = results_of(folder, amended)
        assert again["runs"][0]["verdict"] == "accepted"
        caught = {mutant["description"] for mutant in again["mutants"] if mutant["caught"]}
        assert {mutant["description"] for mutant in survivors} <= caught
        assert cli("lint", folder / "job.contract", "--format", "json").json() == []
    assert snapshot(folder / "runs") == untouched
    return results


def results_of(folder, contract):
    result = cli("test", write(folder, {"job.contract": contract}) / "job.contract", "--mutate", "--format", "json")
    assert result.code != 2, result.err
    return result.json()


def snapshot(folder):
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def states(before, after):
    sides = {"before": before, "after": before | after}
    files = {f"{side}/{name}": text for side, files in sides.items() for name, text in files.items()}
    return {"before/": "", "after/": ""} | {name: text for name, text in files.items() if text is not None}


def fates(results, kind):
    return [mutant["caught"] for mutant in results["mutants"] if mutant["kind"] == kind]


def clauses(results, kind):
    return {m["suggestion"]["clause"] for m in results["mutants"] if m["kind"] == kind and m["suggestion"]}


def left_out(results):
    return "\n".join(each["reason"] for each in results["left_out"])
