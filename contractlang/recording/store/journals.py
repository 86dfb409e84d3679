"""What the guard saw of a job. Hooks run side by side and may be killed, so it is a SQLite database."""

import _sqlite3 as sqlite3  # `sqlite3` adds only adapters for dates, which are slow to import.
import json
import os
from _thread import allocate_lock  # `threading` is slow to import.
from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from contractlang.model.errors import ContractError
from contractlang.model.events import Approval, Call, Event, Message, Usage
from contractlang.model.values import Unknown
from contractlang.patterns.secrets import masked
from contractlang.patterns.secrets.tokens import STAND_IN_MARK
from contractlang.recording.store.stand_ins import StandIns
from contractlang.tools.calls import UNKNOWN_ARGS, UNKNOWN_OUTPUT
from contractlang.tools.names import bare_name

if TYPE_CHECKING:
    from pathlib import Path

JOURNAL_FILE = "guard.db"
JOURNAL_FORMAT = 2  # Entries of format 1 only lack some fields, so the two can share a file.
_SET_FORMAT = f"pragma user_version = {JOURNAL_FORMAT}"
_LOCK_SECONDS = 120
_TABLES = (
    "create table entries (number integer primary key, open text, entry text not null)",
    "create index open_entries on entries (open) where open is not null",
    "create index open_numbers on entries (number) where open is not null",
    "create table facts (scope text, name blob, value text not null, primary key (scope, name)) without rowid",
)
_OPEN_AFTER = "indexed by open_numbers where open is not null and number > ?"
_EVENTS: dict[str, Any] = {kind.__name__: kind for kind in (Call, Message, Approval, Usage)}
_Value = TypeVar("_Value")
_encode = json.JSONEncoder(default=float).encode
_decode = json.JSONDecoder(parse_float=Decimal, parse_constant=Decimal).decode


class Entry:
    __slots__ = ("asked", "event", "granted", "granted_at", "number", "session")

    def __init__(
        self,
        event: Event,
        session: str = "",
        asked: list[str] | None = None,
        granted: bool | None = None,
        granted_at: str | None = None,
        number: int = 0,
    ) -> None:
        self.event = event
        self.session = session
        self.asked = asked
        """If the person was asked about this call: for which checkpoints. There are none if it was only in doubt."""
        self.granted = granted
        self.granted_at = granted_at
        self.number = number


class _Fact(Generic[_Value]):
    """One value for the whole job, stored beside the marks."""

    def __init__(self, name: str, default: _Value) -> None:
        self._name, self._default = name, default

    def __get__(self, journal: "Journal", _: type) -> _Value:
        value: _Value = journal.marks.get(self._name, self._default)
        return value

    def __set__(self, journal: "Journal", value: _Value) -> None:
        journal.marks[self._name] = value


class Journal:
    """Without a folder it is kept in memory, and nothing is masked. The names of facts are part of the format."""

    last_acted = _Fact[str | None]("acted", None)  # When an agent last did more than look.
    blocked_note = _Fact("blocked", "")
    is_begun_by_the_guard = _Fact("by_the_guard", False)
    counted_up_to = _Fact("counted up to", 0)  # Up to this entry, the rules have been told of calls still open.
    drops_edits = _Fact("drops_edits", False)
    has_all_messages = _Fact("has_all_messages", False)
    standing = _Fact("standing", "")  # The last check at a stop, in a line.

    def __init__(self, folder: str | os.PathLike[str] | None, spared: Iterable[str] = ()) -> None:
        self._stand_ins = StandIns(spared) if folder else None
        self._name = os.path.join(folder, JOURNAL_FILE) if folder else ":memory:"
        self._turn = allocate_lock()
        with self._explaining():
            self._database = sqlite3.connect(
                self._name, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            # A killed process still damages nothing. Only a power cut could, and waiting for the disk is slow.
            self._database.execute("pragma synchronous = off")
            self._database.execute("pragma journal_mode = truncate")  # Or each commit makes and removes a file.
        with self.locked():
            format = self._database.execute("pragma user_version").fetchone()[0]
            if format > JOURNAL_FORMAT:
                known = f"this version of contractlang reads formats up to {JOURNAL_FORMAT}"
                raise ContractError(f"{self._name}: has format {format}, but {known}", help="upgrade contractlang")
            for statement in () if format else (*_TABLES, _SET_FORMAT):
                self._database.execute(statement)
        self._is_older = 0 < format < JOURNAL_FORMAT
        self.marks = Facts[Any](self._database, "job")  # How things stood at the last check.
        self.meter = Facts[Any](self._database, "meter")
        self.logs = Facts[bool](self._database, "logs")
        self.files_at_start = Facts[bool](self._database, "files")
        self.ignore_files = Facts[str](self._database, "ignore files")
        self.was_refused = Facts[bool](self._database, "refused")  # By the amendment that would allow it.
        self.offered = Facts[list[Any]](self._database, "offered")  # Amendments, by the entry that asks for them.
        self.held = Facts[list[Any]](self._database, "held")  # Decisions that a program comes back for, by open name.
        # These go by the name of a session.
        self.is_open = Facts[bool](self._database, "sessions")
        self.is_briefed = Facts[bool](self._database, "briefed")
        self.is_interactive = Facts[bool](self._database, "interactive")
        self.is_prompted = Facts[bool](self._database, "prompted")  # Since it last stopped.
        self.scheduled = Facts[list[str]](self._database, "scheduled")  # Digests of prompts that it set itself.
        self.times_sent_back = Facts[int](self._database, "returns")
        self.characters_said = Facts[int](self._database, "said")

    def log_files(self) -> "list[Path]":
        """The logs that agents named, once they hold something."""
        from pathlib import Path

        return [log for log in map(Path, self.logs) if log.is_file() and log.stat().st_size]

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """No other process or thread comes between, and either all of the block is kept or none."""
        with self._turn, self._explaining(), self._database:
            self._database.execute("begin immediate")
            yield

    @contextmanager
    def supposing(self) -> Iterator[None]:
        """What the block writes is taken back."""
        self._database.execute("savepoint supposed")
        try:
            yield
        finally:
            self._database.execute("rollback to supposed")
            self._database.execute("release supposed")

    def state_of_check(self, place: int) -> "Facts[Any]":
        return Facts(self._database, f"check {place}")

    def masked(self, call: Call) -> Call:
        return self._stand_ins.event(call) if self._stand_ins else call

    def save(self, entry: Entry, open_as: str | None = None) -> None:
        """A call whose result is still to come is open, under the name by which that will find it."""
        event = self._stand_ins.event(entry.event) if self._stand_ins else entry.event
        row = entry.number or None, open_as and _key(open_as), _encoded(entry, event)
        if self._is_older:
            self._database.execute(_SET_FORMAT)
        entry.number = self._database.execute("replace into entries values (?, ?, ?)", row).lastrowid or 0

    def recognise(self, events: Iterable[Event]) -> None:
        """Entries are read with the secrets of these events back in place, so that like calls stay alike."""
        for event in events:
            if self._stand_ins and isinstance(event, Call):
                self._stand_ins.event(event)

    def entries(self) -> list[Entry]:
        return self._select("order by number")

    def restored(self, entries: Iterable[Entry], beside: Iterable[Event]) -> list[Entry]:
        """The entries as they read once these events have been recognised."""
        self.recognise(beside)
        anew = {each.number: each for each in self._select("where instr(entry, ?)", STAND_IN_MARK)}
        return [anew.get(each.number, each) for each in entries]

    def open_entries(self, after: int) -> list[Entry]:
        return self._select(f"{_OPEN_AFTER} order by number", after)

    def count_open(self, after: int) -> int:
        return int(self._database.execute(f"select count(*) from entries {_OPEN_AFTER}", (after,)).fetchone()[0])

    def open_entry(self, name: str) -> Entry | None:
        return next(iter(self._select("where open = ? order by number desc limit 1", _key(name))), None)

    def entry(self, number: int) -> Entry:
        return self._select("where number = ?", number)[0]

    def _select(self, clauses: str, *values: object) -> list[Entry]:
        with self._explaining():
            rows = self._database.execute(f"select number, entry from entries {clauses}", values).fetchall()
        return [_decoded(number, text, self._stand_ins) for number, text in rows]

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ContractError(f"{self._name}: the guard's record cannot be used: {error}") from None


class Facts(MutableMapping[str, _Value]):
    """JSON values by name. Each is read only when it is asked for, so their number costs nothing."""

    def __init__(self, database: sqlite3.Connection, scope: str) -> None:
        self._database = database
        self._scope = scope

    def __getitem__(self, name: str) -> _Value:
        row = self._execute("select value from facts where scope = ? and name = ?", _bytes(name)).fetchone()
        if row is None:
            raise KeyError(name)
        value: _Value = json.loads(row[0])
        return value

    def __setitem__(self, name: str, value: _Value) -> None:
        self._execute("replace into facts values (?, ?, ?)", _bytes(name), json.dumps(value))

    def __delitem__(self, name: str) -> None:
        self._execute("delete from facts where scope = ? and name = ?", _bytes(name))

    def __iter__(self) -> Iterator[str]:
        rows = self._execute("select name from facts where scope = ?").fetchall()
        return (name.decode(errors="surrogatepass") for (name,) in rows)

    def __len__(self) -> int:
        return int(self._execute("select count(*) from facts where scope = ?").fetchone()[0])

    def __bool__(self) -> bool:
        return self._execute("select 1 from facts where scope = ? limit 1").fetchone() is not None

    def clear(self) -> None:
        self._execute("delete from facts where scope = ?")

    def _execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._database.execute(statement, (self._scope, *values))


def likeness(call: Call) -> str:
    """The same for one call in a hook's input and in the agent's log, which may name tool and arguments otherwise."""
    args = call.args if isinstance(call.args, dict) else {}
    if call.kind == "other":
        return json.dumps([bare_name(call.tool), args], sort_keys=True, default=float)
    return json.dumps([call.kind, args.get("command") if call.kind == "shell" else call.paths], default=float)


def _bytes(name: str) -> bytes:
    return name.encode(errors="surrogatepass")


def _key(name: str) -> str:
    return ascii(StandIns().text(name))


def _encoded(entry: Entry, event: Event) -> str:
    known = {name: value for name, value in event.fields().items() if not isinstance(value, Unknown)}
    rest = [entry.session, entry.asked, entry.granted, entry.granted_at]
    return _encode([type(event).__name__, known, *rest])


def _decoded(number: int, text: str, stand_ins: StandIns | None) -> Entry:
    kind, known, session, asked, granted, granted_at = _decode(text)
    if stand_ins and STAND_IN_MARK in text:
        known = masked(known, stand_ins.restored_text)
    unknown = {"args": UNKNOWN_ARGS, "output": UNKNOWN_OUTPUT} if kind == "Call" else {}
    return Entry(_EVENTS[kind](**unknown | known), session, asked, granted, granted_at, number)
