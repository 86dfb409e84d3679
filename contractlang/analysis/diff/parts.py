"""Changes to `delegate` lines, and within the files that they name."""

from collections.abc import Callable, Iterator

from contractlang.analysis.diff import parameters
from contractlang.analysis.diff.demands import DONE_STATES
from contractlang.analysis.diff.places import Place
from contractlang.analysis.diff.results import Change, Comparison, combined
from contractlang.model.checks import Delegation, Program
from contractlang.patterns.containment import glob_covers
from contractlang.patterns.globs import name_glob


class PartChanges:
    """`old` and `new` are the whole programs, and `compare` looks at the rules of one file alone."""

    def __init__(self, old: Program, new: Program, compare: Callable[[Program, Program], Comparison]) -> None:
        self._old, self._new, self._compare = old, new, compare
        self._within: dict[tuple[int, int], list[Change]] = {}

    def between(self, old: Program, new: Program) -> Iterator[Change]:
        """A part is judged on the events of its own parts too, so there no change of glob is known to tighten."""
        is_nested, gone, come = old is not self._old, list(old.delegations), list(new.delegations)
        for fits in (self._is_kept, self._has_its_glob, self._has_its_rules):
            for was in list(gone):
                if now := next((each for each in come if fits(was, each)), None):
                    gone.remove(was)
                    come.remove(now)
                    yield from self._changed(was, now, is_nested)
        for was in gone:
            yield _change("mixed" if is_nested else "looser", "is gone", was, None)
        for now in come:
            yield _change("mixed" if is_nested else "tighter", "is new", None, now)

    def _is_kept(self, was: Delegation, now: Delegation) -> bool:
        return self._has_its_glob(was, now) and self._has_its_rules(was, now)

    def _has_its_glob(self, was: Delegation, now: Delegation) -> bool:
        return was.glob == now.glob

    def _has_its_rules(self, was: Delegation, now: Delegation) -> bool:
        return combined(each.change for each in self._inside(was, now)) == "same"

    def _changed(self, was: Delegation, now: Delegation, is_nested: bool) -> Iterator[Change]:
        if was.glob != now.glob:
            before, after = name_glob(was.glob), name_glob(now.glob)
            is_plain = not is_nested and not self._new.parts[now.part].delegations
            wider, narrower = (is_plain and glob_covers(*pair) for pair in ((after, before), (before, after)))
            yield _change("tighter" if wider else "looser" if narrower else "mixed", "names other subagents", was, now)
        yield from (each._replace(label=f"{now.glob}: {each.label}") for each in self._inside(was, now))

    def _inside(self, was: Delegation, now: Delegation) -> list[Change]:
        if (key := (was.part, now.part)) not in self._within:
            old, new = self._old.parts[was.part], self._new.parts[now.part]
            changes = [*self._compare(old, new).changes, *self.between(old, new)]
            # Where unfinished work passes, a check that fails outright may pass where an unknown one did not.
            if not DONE_STATES.issuperset(self._new.pass_on) and not (old.is_policy and new.is_policy):
                changes = [each if each.change == "same" else each._replace(change="mixed") for each in changes]
            has_commands = any(source.command for source in new.sources.values())
            if has_commands and parameters.exported(self._old, self._new) - parameters.exported(old, new):
                changes.append(_change("mixed", "its commands are given other parameters", was, now))
            self._within[key] = changes
        return self._within[key]


def _change(change: str, message: str, was: Delegation | None, now: Delegation | None) -> Change:
    old, new = (tuple(Place(each.path, each.line, each.text) for each in filter(None, [side])) for side in (was, now))
    place = (*new, *old)[0]
    return Change(change, "authority", place.text, message, place, old, new)
