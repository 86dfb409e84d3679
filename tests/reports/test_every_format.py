"""What must hold whatever the format."""

import json
import re
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contractlang.cli.reporting import FormatName
from contractlang.reports.json_report import json_text
from contractlang.reports.safe_text import without_log_commands
from tests.reports.sample_runs import TOKEN, check

FORMATS = get_args(FormatName)
LOG_COMMAND = re.compile(r"^\s*::|##(vso|teamcity)?\[", re.MULTILINE)


@pytest.mark.parametrize("format", FORMATS)
def test_the_exit_code_is_the_worst_of_the_runs(job, format):
    assert check(format, "done").code == 0
    assert check(format, "done", "no-transcript").code == 3
    assert check(format, "no-transcript", "blocked").code == 1
    assert check(format, "unreadable", "blocked").code == 2


@pytest.mark.parametrize("format", FORMATS)
def test_text_from_a_run_cannot_act(job, format):
    code, out, err = check(format, "awkward", "absent\n::error::\x1b[2J " + TOKEN)
    assert code == 2
    assert "script" in out
    for text in (out, err):
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200f\u202e\ud800-\udfff\ufffe]", text)
        assert not LOG_COMMAND.search(text)
        assert TOKEN[:20] not in text


@pytest.mark.parametrize("format", FORMATS)
def test_an_unreadable_run_leaves_no_older_pass_in_the_file(job, format, tmp_path):
    output = tmp_path / "new" / "report"
    assert check(format, "done", "--output", output) == (0, "", "")
    assert "accepted" in output.read_text().lower()
    assert check(format, "unreadable", "--output", output).code == 2
    assert "events.jsonl:1" in output.read_text()
    assert "expire" not in output.read_text()


texts = st.lists(st.sampled_from(["#", "##", ":", "::", "[", "vso", " ", "\n", "\\", "a", "\x1b"])).map("".join)


@given(texts)
def test_no_log_command_is_left(text):
    assert not LOG_COMMAND.search(without_log_commands(text))


@given(texts)
def test_json_keeps_its_meaning_without_log_commands(text):
    written = json_text({"text": text})
    assert not LOG_COMMAND.search(written)
    assert json.loads(written) == {"text": text}
