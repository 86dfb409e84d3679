"""Run by .ci/steps/reports.sh, which fetches the SARIF 2.1.0 schema and names it in `SARIF_SCHEMA`."""

import json
import os
from pathlib import Path

import pytest
from jsonschema import FormatChecker
from jsonschema.validators import validator_for

from tests.reports.sample_runs import RUNS, check


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text(encoding="utf-8-sig"))
    return validator_for(schema)(schema, format_checker=FormatChecker())


@pytest.mark.parametrize("arguments", [*([run] for run in RUNS), list(RUNS), ["done", "done", "--skip", "budget"]])
def test_output_is_valid(job, validator, arguments):
    validator.validate(check("sarif", *arguments).json())


def test_the_schema_can_refuse(job, validator):
    log = check("sarif", "blocked").json()
    log["runs"][0]["results"][0]["level"] = "fatal"
    assert not validator.is_valid(log)
