import gzip
import io
import json
import sys
import weakref
from pathlib import Path

import pytest
import zstandard

from contractlang.evidence.transcripts import limits, read_transcript, transcript_from_text
from contractlang.model.errors import ContractError

LINE = '{"type": "message", "role": "user", "text": "café\u2028au lait"}\n'
CHAT = json.dumps([{"role": "user", "content": "café\u2028au lait"}] * 2, indent=1, ensure_ascii=False)


@pytest.fixture
def read_bytes(tmp_path):
    def read_bytes(data):
        (tmp_path / "log").write_bytes(data)
        return read_transcript(tmp_path / "log")

    return read_bytes


@pytest.mark.parametrize("text", [LINE * 2, f"\n{LINE}\n \n{LINE}".rstrip(), CHAT], ids=["lines", "blanks", "document"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_ways_to_save_a_file(read_bytes, text, encoding, pack, newline):
    transcript = read_bytes(pack(text.replace("\n", newline).encode(encoding)))
    assert ([event.text for event in transcript.events], transcript.gaps) == (["café\u2028au lait"] * 2, ())


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(LINE.encode()))))
    assert len(read_transcript(Path("-")).events) == 1


def test_half_an_emoji_and_a_stray_byte(read_bytes):
    line = rb'{"type": "message", "role": "user", "text": "\ud83d \\ud83d \ud83d\ude00 caf' + b'\xe9"}'
    assert read_bytes(line).events[0].text == "\ufffd \\ud83d 😀 caf\ufffd"


def test_only_the_last_line_may_be_cut():
    transcript = transcript_from_text(LINE * 5000 + LINE[:30] + "\n\n", "log")
    assert (len(transcript.events), transcript.gaps) == (5000, ("its last line is cut short",))
    for before in (0, 5000):
        with pytest.raises(ContractError, match=f"log:{before + 1}: invalid JSON"):
            transcript_from_text(LINE * before + LINE[:30] + "\n" + LINE, "log")


@pytest.mark.parametrize("text", ["", "\n", "[]", '{"type": "run"}'])
def test_no_events_prove_nothing(text):
    assert transcript_from_text(text, "log").gaps == ("it has no events",)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Some notes", "log:1: invalid JSON"),
        (CHAT[:60].encode(), r"log:\d: invalid JSON"),
        (LINE.replace("\n", "\r").encode() * 2, "log:1: invalid JSON"),
        (b'{"type": "result", "num_turns": 1, "usage": {"input_tokens": "9"}}', "`input_tokens` is not a count"),
        (b'{"name": "x"}', "not recognised"),
        (b"\x7fELF\0\0", "binary file"),
        (gzip.compress(LINE.encode())[:-9], "damaged gzip"),
        (b'{"sessionId": "s", "type": "user", "message": {"content": 5}}', "log:1: .*shape"),
        (b"[" * 100_000, "nested deeper than the limit"),
        (b'{"type": "call", "tool": "x", "args": {"a": ' + b"[" * 150 + b"]" * 150 + b"}}", "log:1: .*nested deeper"),
        (b'{"type": "call", "tool": "x", "args": {"a": ' + b'{"a":' * 600 + b"1" + b"}" * 600 + b"}}", "nested"),
    ],
    ids=range(11),
)
def test_bad_input_names_its_cause(read_bytes, data, cause):
    with pytest.raises(ContractError, match=cause):
        read_bytes(data)


def test_a_missing_file(tmp_path):
    with pytest.raises(ContractError, match=r"gone: .*no such file"):
        read_transcript(tmp_path / "gone")


@pytest.mark.parametrize(
    ("limit", "make", "name"),
    [
        ("FILE_BYTES", lambda big: big, "a file"),
        ("LINE_BYTES", lambda big: LINE.encode() + big, "a line"),
        ("DECOMPRESSED_BYTES", gzip.compress, "decompressed data"),
        ("DOCUMENT_BYTES", lambda big: b"[\n" + big, "a single document"),
    ],
)
def test_limits_name_themselves(read_bytes, monkeypatch, limit, make, name):
    monkeypatch.setattr(limits, limit, limits.MIB)
    with pytest.raises(ContractError, match=f"limit of 1 MiB for {name}"):
        read_bytes(make(b" " * 2 * limits.MIB))


def test_zstandard(read_bytes, monkeypatch):
    packed = zstandard.compress(LINE.encode() * 2 + LINE.encode()[:9])
    assert read_bytes(packed).gaps == ("its last line is cut short",)
    with pytest.raises(ContractError, match="damaged zstandard"):
        read_bytes(packed[:-2])
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", limits.MIB)
    with pytest.raises(ContractError, match="limit of 1 MiB for decompressed data"):
        read_bytes(zstandard.compress(LINE.encode() * limits.MIB))


@pytest.mark.parametrize("before", [b"", LINE.encode()])
def test_values_are_counted_outside_strings(read_bytes, monkeypatch, before):
    def call(value):
        return before + b'{"type": "call", "tool": "x", "args": {"a": %s}}\n' % value

    monkeypatch.setattr(limits, "VALUES", 1000)
    assert read_bytes(call(b'"\\"%s\\\\"' % (b"," * 200_000))).events[-1].tool == "x"
    with pytest.raises(ContractError, match="more values than the limit of 1,000"):
        read_bytes(call(b"[%s0]" % (b"0," * 200_000)))


@pytest.mark.parametrize("line", [LINE.strip(), '{"type": "run"}', '{"role": "user", "content": "Go"}'])
@pytest.mark.parametrize("lay_out", ["\n".join, lambda lines: f"[{','.join(lines)}]"])
def test_records_are_counted(read_bytes, monkeypatch, line, lay_out):
    monkeypatch.setattr(limits, "RECORDS", 10)
    assert len(read_bytes(lay_out([line] * 10).encode()).events) in (0, 10)
    with pytest.raises(ContractError, match="more records than the limit of 10"):
        read_bytes(lay_out([line] * 11).encode())


def test_compressed_records_are_counted_before_any_is_read(read_bytes, monkeypatch):
    monkeypatch.setattr(limits, "RECORDS", 10)
    with pytest.raises(ContractError, match="more records than the limit of 10"):
        read_bytes(gzip.compress(b"{ not read }\n" * 12))


def test_what_was_read_is_freed_when_memory_runs_out(read_bytes, monkeypatch):
    readers = []

    def add(reader, lines):
        readers.append(weakref.ref(reader))
        raise MemoryError

    monkeypatch.setattr("contractlang.evidence.transcripts.native._Reader.add", add)
    with pytest.raises(ContractError, match="does not fit") as caught:
        read_bytes(LINE.encode())
    assert (caught.type, readers[0]()) == (ContractError, None)
