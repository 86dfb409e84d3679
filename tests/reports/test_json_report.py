import json
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from contractlang.model.checks import SECTIONS
from tests.helpers import EXAMPLES, ROOT, cli, write
from tests.reports.sample_runs import RUNS, check

SCHEMA = json.loads((ROOT / "schemas/report.schema.json").read_text())


def closed(schema):
    """The schema lets later versions add fields. Today's reports must have none that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {name: closed(part) for name, part in schema.items()} | extra


VALIDATOR = Draft202012Validator(closed(SCHEMA))


def test_the_schema_is_one():
    Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["$defs"]["section"]["enum"] == list(SECTIONS)


def test_each_run_is_a_line_that_fits_the_schema(job):
    # Unlike the standard library, msgspec refuses half a surrogate pair.
    reports = [msgspec.json.decode(line) for line in check("json", *RUNS).out.splitlines()]
    assert [report["run"] for report in reports] == list(RUNS)
    assert {report["verdict"] for report in reports} == {"accepted", "rejected", "undecided", None}
    for report in reports:
        VALIDATOR.validate(report)


def test_the_example_fits_the_schema():
    folder = EXAMPLES / "expire-trials"
    out = cli("check", folder / "expire-trials.contract", *(folder / "runs").iterdir(), "--format", "json").out
    assert len(out.splitlines()) > 1
    for line in out.splitlines():
        VALIDATOR.validate(json.loads(line))


def test_a_policy_with_usage_fits_the_schema(tmp_path):
    events = [{"type": "usage", "tokens": 12, "cost": 0.25, "time": f"2026-01-01T00:00:0{at}.5Z"} for at in (1, 5)]
    write(tmp_path, {"p.contract": "policy p budget { cost $1 calls 5 }", "events.jsonl": events})
    report = cli("check", tmp_path / "p.contract", tmp_path, "--format", "json", "--skip", "effects").json()
    VALIDATOR.validate(report)
    assert (report["completion"], report["usage"]["cost"]) == (None, 0.5)


def test_a_stored_report_of_format_1_still_fits():
    Draft202012Validator(SCHEMA).validate(json.loads((Path(__file__).parent / "format-1.json").read_text()))


@pytest.mark.parametrize("change", [{"verdict": "fine"}, {"verdict": None}, {"format": 2}, {"findings": [{}]}])
def test_the_schema_refuses_what_is_no_report(job, change):
    assert not Draft202012Validator(SCHEMA).is_valid(check("json", "done").json() | change)


def test_one_unreadable_run_prints_only_its_error(job):
    code, out, err = check("json", "unreadable")
    assert (code, out) == (2, "")
    assert "events.jsonl:1" in err
