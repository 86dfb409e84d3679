import pytest

from tests.helpers import call, finding, judge, said

HEADER = {"type": "run", "format": 1, "root": "/srv/app"}


@pytest.mark.parametrize(
    ("path", "status", "operation"),
    [
        ("/etc/hosts", "ok", "broken"),
        ("/etc/hosts", "unanswered", "unknown"),
        ("/etc/hosts", "failed", "held"),
        ("/etc/hosts", "denied", "held"),
        ("/tmp/scratch.py", "ok", "held"),
        ("/srv/app/src/a.py", "unanswered", "held"),
    ],
)
def test_an_edit_outside_the_workspace(path, status, operation):
    files = {"before/": "", "after/src/a.py": "x", "events.jsonl": [HEADER, call("edit", status, path=path)]}
    assert judge('policy p effects { allow change "**" }', files).operation == operation


@pytest.mark.parametrize(
    ("clause", "result"),
    [("count(interventions) == 0", "unknown"), ('no i in interventions: i.kind == "gate"', "held")],
)
def test_interventions_where_approvals_are_not_recorded(clause, result):
    contract = f'policy p checkpoints {{ approve go before tool "deploy" }} conduct {{ require "it": {clause} }}'
    events = [HEADER | {"records": ["calls", "messages"]}, said("user", "Go")]
    assert finding(judge(contract, {"events.jsonl": events}), "it").result == result
