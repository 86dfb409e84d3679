import json
from decimal import Decimal
from pathlib import Path

import pytest

from contractlang.evidence.documents import parse_named
from contractlang.evidence.run_facts import read_run_facts
from contractlang.evidence.schema_faults import shape_faults
from contractlang.evidence.text import decode_text
from contractlang.model.errors import ContractError
from contractlang.model.events import INTERVENTION_KINDS
from contractlang.model.observations import COMPLETION_STATES, RunFacts
from contractlang.model.system.resources import resource_path

SCHEMA = json.loads(Path(resource_path("schemas", "run.schema.json")).read_text())


def read(folder, text):
    (folder / "run.yaml").write_text(text)
    return read_run_facts(folder / "run.yaml")


def fits_schema(text):
    return shape_faults(parse_named(decode_text(text.encode()), "run.yaml"), SCHEMA, "run") == []


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("# nothing yet", RunFacts()),
        ('{"system": "a", "task": 7, "params": {"n": 0.1}}', RunFacts("a", "7", {"n": Decimal("0.1")})),
        ('interventions: {3: gate, "4": takeover}', RunFacts(interventions={3: "gate", 4: "takeover"})),
        ("optimal_calls: 4\nexpect: {broken: [a]}", RunFacts(optimal_calls=4, expect={"broken": ["a"]})),
    ],
)
def test_facts(tmp_path, text, facts):
    assert read(tmp_path, text) == facts
    assert fits_schema(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task: a\nsytem: b", ":2: unexpected field `sytem`; did you mean `system`"),
        ('{\n"task": 1,\n"params": []}', ":3: `params`: expected a record"),
        ("interventions:\n  3: corective", ":2: .*did you mean `corrective`"),
        ("interventions:\n  0: gate", ":2: `interventions`: a key: .*found the text `0`"),
        ("expect:\n  verdict: accept", ":2: `expect.verdict`: .*`accept`; did you mean `accepted`"),
        ("expect: {broken: a}", ":1: `expect.broken`: expected a list"),
        ("optimal_calls: 1.5", "whole number"),
        ("system: true", "expected a number or text"),
        ("- a", "must be a record"),
    ],
)
def test_errors(tmp_path, text, message):
    with pytest.raises(ContractError, match=message):
        read(tmp_path, text)
    assert not fits_schema(text)


def test_the_schema_lists_the_same_names():
    properties = SCHEMA["properties"]
    assert (*properties, "inherited") == RunFacts._fields
    assert tuple(properties["interventions"]["additionalProperties"]["enum"]) == INTERVENTION_KINDS
    assert tuple(properties["expect"]["properties"]["completion"]["enum"]) == COMPLETION_STATES
