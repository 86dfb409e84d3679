"""Native events: the one format with a schema, so a fault in it is an error and never skipped."""

import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from sys import intern
from typing import Annotated, Any, Literal

import msgspec

from contractlang.evidence.transcripts.decoding import TOO_DEEP, PastLimitError, check_nesting, count_in, decode, encode
from contractlang.evidence.transcripts.limits import check_records
from contractlang.evidence.transcripts.options import Options
from contractlang.evidence.transcripts.source import Source
from contractlang.evidence.transcripts.tokens import fresh_tokens
from contractlang.model import events as model
from contractlang.model.events import Approval, Call, Event, Intervention, Message, Transcript, Usage
from contractlang.model.tool_rows import CallKind
from contractlang.patterns.paths import workspace_path
from contractlang.tools.calls import UNKNOWN_ARGS, composed, folder_of_call, make_call, place_under
from contractlang.tools.outputs import SEARCHING, may_search, names_shown

FORMAT = 2
MARKED_INCOMPLETE = "its header says that it is not complete"

_Name = Annotated[str, msgspec.Meta(min_length=1)]
_NULL = msgspec.Raw(b"null")
_ANSWERED = frozenset({"ask", "delegate"})
"""The kinds of call whose output every check may need."""
_CHOICES = {
    "type": ("run", "message", "call", "approval", "intervention", "usage"),
    "role": ("user", "agent"),
    "status": model.CALL_STATUSES,
    "denied_by": ("person", "rule"),
    "records": ("calls", "messages", "approvals", "usage", "interventions"),
}


def read(source: Source, options: Options) -> Transcript:
    reader, source.is_strict = _Reader(options), True
    if source.document is not None:
        _read_carefully(source, source.records(), reader)
    else:
        for offset, chunk in source.chunks():
            before = len(reader.transcript.events)
            try:
                reader.add(_DECODER.decode_lines(chunk))
            except (msgspec.DecodeError, ValueError, ArithmeticError, RecursionError, PastLimitError):
                del reader.transcript.events[before:]
                _read_carefully(source, source.records_in(offset, chunk), reader)
            check_records(source.name, len(reader.transcript.events) + reader.headers)
    if options.since is not None:
        reader.transcript.events = options.kept(reader.transcript.events)
    return reader.transcript


class _Line(msgspec.Struct, tag_field="type", kw_only=True, gc=False):
    agent: _Name | None = None
    agent_id: Any = None  # Format 1 left the keys of format 2 to the writer, so no value of one is a fault.
    time: str | None = None


class _Header(_Line, tag="run"):
    format: int = FORMAT
    root: str | None = None
    records: list[Literal["calls", "messages", "approvals", "usage", "interventions"]] | None = None
    complete: bool = True
    gaps: tuple[str, ...] = ()
    source: Any = None


class _Message(_Line, tag="message"):
    role: Literal["user", "agent", "assistant"]
    text: str


class _Call(_Line, tag="call"):
    tool: _Name
    kind: CallKind | None = None
    args: dict[str, Any] | None = None
    status: Literal["ok", "failed", "denied", "unanswered"] | None = None
    exit: int | None = None
    output: msgspec.Raw = _NULL
    shown: Any = None
    paths: list[str] | None = None
    cwd: str | None = None
    confirmed: bool = True
    denied_by: Literal["person", "rule"] = "person"
    parallel: bool = False
    # Other keys are allowed, but a failure that is written under one of these must not read as success.
    exit_code: Any = None
    exitCode: Any = None  # noqa: N815
    returncode: Any = None
    failed: Any = None
    ok: Any = None
    success: Any = None
    is_error: Any = None
    error: Any = None


class _Approval(_Line, tag="approval"):
    checkpoint: _Name
    granted: bool


class _Intervention(_Line, tag="intervention"):
    kind: Literal["checkpoint", "clarification", "gate", "escalation", "corrective", "takeover", "unclassified"]
    text: str | None = None


class _Usage(_Line, tag="usage"):
    tokens: Annotated[int, msgspec.Meta(ge=0)] | None = None
    cost: Any = None
    model: Any = None
    counts: Any = None
    partial: Any = None


_AnyLine = _Header | _Message | _Call | _Approval | _Intervention | _Usage
_DECODER = msgspec.json.Decoder(_AnyLine, float_hook=lru_cache(maxsize=1024)(Decimal))


class _Reader:
    def __init__(self, options: Options) -> None:
        self.transcript = Transcript([], root=options.root)
        self._outputs = options.outputs
        self.headers = 0

    def add(self, lines: Iterable[_AnyLine]) -> None:
        """Raises `ValueError` with the cause."""
        events = self.transcript.events
        event: Event
        step = len(events) + 1
        for line in lines:
            if type(line) is _Call:
                event = self._call(step, line)
            elif type(line) is _Message:
                event = Message(step, "user" if line.role == "user" else "agent", line.text)
            elif type(line) is _Usage:
                event = _usage(step, line)
            elif type(line) is _Approval:
                event = Approval(step, intern(line.checkpoint), line.granted)
            elif type(line) is _Intervention:
                event = Intervention(step, line.kind, line.text or "")
            else:
                assert isinstance(line, _Header)
                self._header(line)
                continue
            if line.agent is not None:
                event.agent = intern(line.agent)
            if line.agent_id is not None and line.agent_id != "" and not isinstance(event, Intervention):
                event.agent_id = intern(str(line.agent_id))
            if line.time is not None:
                event.time = _checked_time(line.time)
            events.append(event)
            step += 1

    def _call(self, step: int, line: _Call) -> Call:
        args, root = line.args, self.transcript.root
        call = make_call(step, intern(line.tool), UNKNOWN_ARGS if args is None else args, root, line.cwd, line.kind)
        if args and call.args is not args:  # Arguments that are all text need no copy.
            check_nesting(args)
        if line.status or line.exit is not None:
            call.recorded_status, call.exit = line.status or ("failed" if line.exit else "ok"), line.exit
        elif (line.exit_code or line.exitCode or line.returncode or line.failed or line.is_error or line.error) or (
            (line.ok is not None or line.success is not None) and False in (line.ok, line.success)
        ):
            call.recorded_status = "failed"
        if line.shown and type(line.shown) is list:
            call.shown = tuple(map(str, line.shown))
        if self._outputs or call.kind in _ANSWERED or call.recorded_status == "failed":
            if (text := _text(bytes(line.output))) is not None:
                call.output, call.shown = text, call.shown or names_shown(call, text)
        elif call.kind in SEARCHING and may_search(call) and _may_hold_colon(output := bytes(line.output)):
            call.shown = call.shown or names_shown(call, _text(output))
        if line.paths is not None:
            call.paths = [workspace_path(path, root) for path in line.paths]
        if line.cwd is not None and call.kind == "shell":
            call.cwd = folder_of_call(line.cwd, root)
        call.confirmed, call.denied_by, call.parallel = line.confirmed, line.denied_by, line.parallel
        return call

    def _header(self, header: _Header) -> None:
        """Files that were joined have several headers, and the whole records only what each part does."""
        if not 1 <= header.format <= FORMAT:
            raise ValueError(f"`format` is {header.format}, but this version of contractlang reads 1 to {FORMAT}")
        transcript = self.transcript
        records = model.EVERYTHING if header.records is None else frozenset(header.records)
        transcript.records = transcript.records & records if self.headers else records
        gaps = header.gaps or (() if header.complete else (MARKED_INCOMPLETE,))
        # A hundred reasons say as much as a million.
        transcript.gaps = tuple(dict.fromkeys(transcript.gaps + gaps))[:100]
        if header.root and not transcript.root:
            transcript.root = header.root
            place_under(header.root, transcript.events)
        if isinstance(header.source, str):
            transcript.format = header.source
        self.headers += 1


def _text(output: bytes) -> str | None:
    value = decode(output)
    return value if value is None else composed(value if isinstance(value, str) else encode(value).decode())


def _may_hold_colon(output: bytes) -> bool:
    """Only a line with one shows a file's content. Many searches just list names."""
    return ord(":") in output or output.find(rb"\u003") >= 0


def _usage(step: int, line: _Usage) -> Usage:
    if line.cost is not None and (type(line.cost) not in (Decimal, int) or line.cost < 0):
        raise ValueError("`cost` must be a number of dollars, and not negative")
    usage = Usage(step, line.tokens, line.cost)
    usage.partial = line.partial is True
    if type(line.counts) is dict and line.counts.keys() & model.TOKEN_KINDS:
        counts = {kind: count_in(line.counts, kind) for kind in model.TOKEN_KINDS if kind in line.counts}
        usage.tokens = fresh_tokens(counts) if line.tokens is None else line.tokens
        if line.cost is None:
            usage.counts, usage.model = counts, line.model if isinstance(line.model, str) else None
    return usage


def _checked_time(time: str) -> str:
    try:
        datetime.fromisoformat(time)
    except ValueError:
        raise ValueError(f"`time` is `{time}`, which is not an ISO 8601 time such as 2026-03-01T10:00:00Z") from None
    return time


def _read_carefully(source: Source, records: Iterable[Any], reader: _Reader) -> None:
    """One record at a time, to name the faulty one, or to get past what only the strict decoder refuses."""
    for record in records:
        try:
            reader.add([_DECODER.decode(encode(_with_whole_numbers(record)))])
        except msgspec.ValidationError as error:
            raise source.error(*_explained(str(error), record)) from None
        except ValueError as error:
            raise source.error(str(error)) from None
        except RecursionError:
            raise PastLimitError(TOO_DEEP) from None


def _with_whole_numbers(record: Any) -> Any:
    """pandas writes `0.0` in a column that has gaps."""
    for name in ("exit", "tokens", "format") if isinstance(record, dict) else ():
        number = record.get(name)
        if isinstance(number, Decimal) and number.is_finite() and number.adjusted() < 19 and number == int(number):
            record[name] = int(number)
    return record


def _explained(complaint: str, record: Any) -> tuple[str, str | None]:
    if not isinstance(record, dict):
        return "an event must be a JSON object", None
    if missing := re.search(r"missing required field (`\w+`)", complaint):
        return f"this event has no {missing[1]}", None
    cause, _, place = complaint.partition(" - at `$.")
    field = re.split(r"\W", place)[0]
    kinds = (*model.TOOL_KINDS, "other") if record.get("type") == "call" else model.INTERVENTION_KINDS
    choices = kinds if field == "kind" else _CHOICES.get(field)
    if choices and (wrong := re.match(r"Invalid (?:enum )?value .(.*).$", cause)):
        return f"unknown {field} `{wrong[1]}`", "use one of " + ", ".join(f"`{choice}`" for choice in choices)
    return f"`{field}` is wrong: {cause[:1].lower()}{cause[1:]}", None
