"""`typing.NamedTuple`, for the modules that the guard loads before each call.

The library compiles a constructor for every class, which was a tenth of the hook's time. Here all the classes with the
same number of fields share one. Type checkers see the library's class, and a test holds the two alike.
"""

from typing import TYPE_CHECKING

__all__ = ["NamedTuple"]

if TYPE_CHECKING:
    from typing import NamedTuple
else:
    from collections import _tuplegetter
    from functools import cache
    from types import FunctionType

    class _Fields(tuple):
        __slots__ = ()

        @classmethod
        def _make(cls, values):
            made = tuple.__new__(cls, values)
            if len(made) != len(cls._fields):
                raise TypeError(f"Expected {len(cls._fields)} arguments, got {len(made)}")
            return made

        def _replace(self, /, **changes):
            made = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"Got unexpected field names: {list(changes)}")
            return made

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(f'{name}={each!r}' for name, each in self._asdict().items())})"

    @cache
    def _constructor(size):
        names = "".join(f"_{place}, " for place in range(size))
        return eval(f"lambda _cls, {names}: _new(_cls, ({names}))").__code__

    class _Maker(type):
        def __new__(cls, name, _, body):
            made = type(name, (_Fields,), body | {"__slots__": ()})
            fields = made._fields = made.__match_args__ = tuple(made.__annotations__)
            defaults = made._field_defaults = {field: body[field] for field in fields if field in body}
            if tuple(defaults) != fields[len(fields) - len(defaults) :]:
                raise TypeError(f"in {name}, a field without a default follows one that has it")
            code = _constructor(len(fields)).replace(co_varnames=("_cls", *fields), co_qualname=name)
            made.__new__ = staticmethod(FunctionType(code, {"_new": tuple.__new__}, name, tuple(defaults.values())))
            for place, field in enumerate(fields):
                setattr(made, field, _tuplegetter(place, None))
            return made

    NamedTuple = type.__new__(_Maker, "NamedTuple", (), {})
