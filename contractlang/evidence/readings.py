"""A request and the bytes behind it, to a value. Each kind of evidence has a reader of its own."""

from contractlang.evidence.executions import Execution, last_words
from contractlang.evidence.text import Source, Unreadable
from contractlang.evidence.values import read_value
from contractlang.evidence.workspace.contents import read_bytes
from contractlang.evidence.workspace.states import NotRecordedError, State
from contractlang.model.observations import Reading, Request, Witness
from contractlang.model.records import CommandResult
from contractlang.model.values import Table, Unknown
from contractlang.patterns.deferred import deferred
from contractlang.patterns.secrets.files import is_credential_file
from contractlang.patterns.secrets.known import learn_file

_NAMES_THE_REPORT = deferred(r"\$\{?REPORT\b")


def read_file(state: State, request: Request, like: Table | None) -> Reading:
    """Content from a file. `like` is the same table in the other state."""
    assert request.path is not None
    try:
        if state.entry(request.path) is None:
            raise Unreadable("is missing", request.path)
        local = state.local_path(request.path)
        if request.traits.has_tables:
            from contractlang.evidence.databases.reading import read_database_file

            return read_database_file(local, request)
        if is_credential_file(request.path):
            learn_file(read_bytes(state, request.path).decode(errors="replace"))
        return _read_content(local, request, like)
    except NotRecordedError as error:
        return Reading(Unknown(str(error), "a run recorded for this contract"))
    except Unreadable as error:
        return _fault(request.path, error)


def read_execution(execution: Execution, request: Request, like: Table | None) -> Reading:
    if request.kind == "run":
        output = execution.stdout + b"".join(content for _, content in execution.reports)
        return Reading(CommandResult(execution.exit, output.decode(errors="replace")))
    if request.kind == "tests":
        from contractlang.evidence.suites import read_test_run

        return read_test_run(execution, request)
    if request.traits.has_tables:
        from contractlang.evidence.databases.reading import read_snapshot

        return read_snapshot(execution, request)
    if execution.exit:
        return Reading(Unknown(f"the command of `{request.name}` exited with {execution.exit}{last_words(execution)}"))
    if not execution.reports and not _NAMES_THE_REPORT.search(request.command or ""):
        return _read_content(execution.stdout, request, like)
    if len(execution.reports) != 1:
        return Reading(Unknown(f"the command of `{request.name}` wrote no file at `$REPORT`{last_words(execution)}"))
    return _read_content(execution.reports[0][1], request, like)


def _read_content(source: Source, request: Request, like: Table | None) -> Reading:
    if request.kind == "table":
        from contractlang.evidence.tables import read_table

        return read_table(source, request, like)
    name = request.path or f"the output of {request.name}"
    try:
        return read_value(source, request, name)
    except OSError as error:
        return Reading(Unknown(f"`{name}` cannot be read: {(error.strerror or '').lower()}"))
    except Unreadable as error:
        return _fault(name, error)


def _fault(name: str, error: Unreadable) -> Reading:
    where = f"{name}, line {error.line}" if error.line else name
    reason = f"{where} {error.cause}" if error.cause.startswith("is ") else f"{where}: {error.cause}"
    return Reading(Unknown(reason), (Witness(where, error.cause),))
