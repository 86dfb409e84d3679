import json
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contractlang.evidence.transcripts import event_lines, read_transcript, transcript_from_text
from contractlang.model.errors import ContractError
from contractlang.model.values import Unknown

CALL = {"type": "call", "tool": "shell"}


def test_format_1_is_read_and_written_unchanged():
    sample = Path(__file__).with_name("format-1.jsonl")
    transcript = read_transcript(sample)
    assert list(event_lines(transcript)) == sample.read_text().splitlines()
    assert transcript.events[3].args == {"sum": Decimal("0.10")}


def test_format_2_is_read_and_written_unchanged():
    sample = Path(__file__).with_name("format-2.jsonl")
    transcript = read_transcript(sample)
    assert list(event_lines(transcript)) == sample.read_text().splitlines()
    assert (transcript.events[0].agent_id, transcript.events[2].partial) == ("a1", True)


def test_a_numbered_agent_id_that_format_1_passed_over_is_no_fault(read):
    assert read(CALL | {"agent": "clerk", "agent_id": 7}).events[0].agent_id == "7"


def test_defaults(read):
    bare, failed, data, said = read(
        CALL | {"note": "extra keys are fine"},
        CALL | {"exit": 2},
        CALL | {"args": {}, "output": {"rows": 1}},
        {"type": "message", "role": "assistant", "text": "Done"},
    ).events
    assert (bare.status, failed.status, data.output, said.role) == ("ok", "failed", '{"rows":1}', "agent")
    assert isinstance(bare.args, Unknown)
    assert isinstance(bare.output, Unknown)


def test_a_whole_number_may_have_a_point(read):
    passed, failed, used = read(CALL | {"exit": 0.0}, CALL | {"exit": 2.0}, {"type": "usage", "tokens": 1e3}).events
    assert (passed.status, failed.exit, used.tokens) == ("ok", 2, 1000)


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"type": "cal", "tool": "x"}, "unknown type `cal`"),
        ({"tool": "x"}, "has no `type`"),
        ({"type": "call"}, "has no `tool`"),
        (CALL | {"status": "faild"}, "unknown status `faild`"),
        (CALL | {"kind": "bash"}, "unknown kind `bash`"),
        (CALL | {"args": "ls"}, "`args` is wrong"),
        (CALL | {"exit": "1"}, "`exit` is wrong"),
        (CALL | {"exit": 0.5}, "`exit` is wrong"),
        (CALL | {"time": "noon"}, "`time` is `noon`"),
        ({"type": "message", "role": "usr", "text": ""}, "unknown role `usr`"),
        ({"type": "intervention", "kind": "help"}, "unknown kind `help`"),
        ({"type": "approval", "checkpoint": "x", "granted": "false"}, "`granted` is wrong"),
        ({"type": "usage", "cost": -1}, "`cost` must be"),
        ({"type": "run", "format": 3}, "`format` is 3"),
        ({"type": "run", "records": ["call"]}, "unknown records `call`"),
        (7, "must be a JSON object"),
    ],
)
def test_the_reader_and_the_schema_both_refuse(read, event_schema, event, cause):
    with pytest.raises(ContractError, match=f"log.jsonl:2: .*{cause}"):
        read(CALL, event)
    assert not event_schema.is_valid(event)


def test_an_array_names_the_faulty_item(read):
    assert len(read([CALL, CALL]).events) == 2
    with pytest.raises(ContractError, match="item 2: unknown status"):
        read([CALL, CALL | {"status": "done"}])


def test_header_and_root(read):
    header = {"type": "run", "root": "/a", "records": ["calls"], "complete": False}
    edit = {"type": "call", "tool": "edit", "args": {"path": "/a/b/c.py"}}
    transcript = read(header, edit)
    assert (transcript.records, transcript.events[0].paths, len(transcript.gaps)) == ({"calls"}, ["b/c.py"], 1)
    assert read(header, edit, root="/a/b").events[0].paths == ["c.py"]


def test_without_outputs_only_replies_are_kept(read):
    shell, ask = read(CALL | {"output": "x"}, {"type": "call", "tool": "ask", "output": "yes"}, outputs=False).events
    assert isinstance(shell.output, Unknown)
    assert ask.output == "yes"


def test_since_takes_untimed_events_with_the_one_before(read):
    events = [CALL | {"time": "2026-03-01T10:30:00+01:00"}, CALL, CALL | {"time": "2026-03-01T10:00:00"}, CALL]
    kept = read(*events, since=datetime(2026, 3, 1, 10, tzinfo=UTC)).events
    assert [event.time for event in kept] == ["2026-03-01T10:00:00", None]


PATHS = st.text("ab./\\~ :C", max_size=7)
ARGS = st.dictionaries(
    st.sampled_from(["path", "file_path", "paths", "command", "cmd", "workdir", "chars", "prompt"]),
    PATHS | st.lists(PATHS, max_size=3) | st.none() | st.integers(),
    max_size=3,
)


@given(st.sampled_from(["Read", "edit", "shell", "write_stdin", "web_fetch", "x"]), ARGS, st.text(max_size=5))
def test_written_events_read_back_the_same(tool, args, output):
    call = {"type": "call", "tool": tool, "args": args, "output": output}
    once = list(event_lines(transcript_from_text(json.dumps([{"type": "run", "root": "/a"}, call]), "x")))
    assert list(event_lines(transcript_from_text("\n".join(once), "x"))) == once
    assert len("\n".join(once).splitlines()) == 2


@pytest.mark.parametrize("output", [r'".env:A=1"', r'".env\u003aA=1"', r'".env\u003AA=1"'])
def test_a_search_shows_its_files_though_its_output_is_not_kept(output):
    line = '{"type": "call", "tool": "search", "args": {}, "output": ' + output + "}"
    assert transcript_from_text(line, "x", outputs=False).events[0].shown == (".env",)
