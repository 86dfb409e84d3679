"""Our `NamedTuple` against the library's."""

import copy
import pickle
import typing

import msgspec
import pytest

from contractlang.model import tuples
from contractlang.model.checks import Node


def point_under(base):
    class Point(base):
        x: int
        y: int = 2
        label: str | None = None

        @property
        def total(self):
            return self.x + self.y

    return Point


def unpacked(kind):
    match kind(1):
        case kind(x, y, label=None):
            return x, y


USES = {
    "defaults": lambda kind: (kind(1), kind(y=5, x=1), kind(1, 3, "a").total),
    "tables": lambda kind: (kind._fields, kind._field_defaults, typing.get_type_hints(kind), kind.__module__),
    "as a tuple": lambda kind: (kind(1) == (1, 2, None), hash(kind(1)), kind(1)[:2], kind(1) < kind(2)),
    "changed": lambda kind: (kind(1)._replace(label="a"), kind._make(iter([1, 2, 3])), kind(1)._asdict()),
    "copied": lambda kind: copy.deepcopy(kind([1])),
    "decoded": lambda kind: msgspec.json.decode(b"[1, 5]", type=kind),
    "matched": unpacked,
    "size": lambda kind: kind(1).__sizeof__(),
}
MISUSES = {
    "too few": lambda kind: kind(),
    "too many": lambda kind: kind(1, 2, 3, 4),
    "made of too few": lambda kind: kind._make([1]),
    "no such field": lambda kind: kind(1)._replace(z=1),
    "a field is set": lambda kind: setattr(kind(1), "x", 2),
    "a field is added": lambda kind: setattr(kind(1), "z", 2),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_it_gives_what_the_library_gives(use):
    assert repr(use(point_under(tuples.NamedTuple))) == repr(use(point_under(typing.NamedTuple)))


@pytest.mark.parametrize("misuse", MISUSES.values(), ids=MISUSES)
@pytest.mark.parametrize("base", [tuples.NamedTuple, typing.NamedTuple])
def test_it_refuses_what_the_library_refuses(base, misuse):
    with pytest.raises((TypeError, ValueError, AttributeError)):
        misuse(point_under(base))


def test_defaults_come_last():
    with pytest.raises(TypeError, match="without a default"):

        class Backwards(tuples.NamedTuple):
            x: int = 1
            y: int


def test_it_travels_to_a_worker():
    node = Node("not", (Node("const", value=True),))
    assert repr(pickle.loads(pickle.dumps(node))) == repr(node)
