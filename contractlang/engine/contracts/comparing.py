"""Loading two versions of a contract, from files or from git, and comparing them."""

import os
from collections.abc import Collection
from pathlib import Path

from contractlang.analysis.diff.places import Place
from contractlang.analysis.diff.programs import compare
from contractlang.analysis.diff.results import Change, Comparison
from contractlang.engine.contracts.loading import compile_file, load_checks
from contractlang.engine.contracts.revisions import SourcesAtRevision
from contractlang.model.checks import Program
from contractlang.model.errors import ContractError
from contractlang.recording.workspace import git


def compare_files(old: str, new: str) -> Comparison:
    return _compare(load_checks(old), load_checks(new))


def compare_with_revision(path: str, revision: str, skip: Collection[str] = ()) -> Comparison:
    """The file in the working tree against itself at `revision`, each with its own policies and schemas.

    With `skip`, only what is left to judge by is compared, so a clause that moved into such a section is lost.
    """
    if os.path.isdir(path):
        raise ContractError(f"{path}: is a folder", help="`diff` compares one contract at a time")
    sources = _sources_at(path, revision)
    if not sources.holds(path):
        return _alone(path, "tighter", f"is new since `{revision}`", load_checks(path))
    if not os.path.lexists(path):
        return _alone(path, "looser", f"was deleted since `{revision}`")
    new = load_checks(path)
    try:
        old = compile_file(path, sources)
    except ContractError as error:
        # Not an error, or the pull request that mends a broken contract could not be judged.
        first = str(error).partition("\n")[0]
        return _alone(path, "mixed", f"cannot be compared, since at `{revision}` it is not valid: {first}", new)
    return _compare(_without(old, skip), _without(new, skip))


def _without(program: Program, sections: Collection[str]) -> Program:
    checks = tuple(check for check in program.checks if check.section not in sections)
    parts = tuple(_without(part, sections) for part in program.parts)
    return program._replace(checks=checks, triggers=() if "failure" in sections else program.triggers, parts=parts)


def checks_at_revision(path: str, revision: str) -> Program:
    return compile_file(path, _sources_at(path, revision))


def _alone(path: str, change: str, message: str, new: Program | None = None) -> Comparison:
    name = new.name if new else Path(path).stem
    only = Change(change, None, name, message, Place(path, 1, ""))
    return Comparison(name, (only,), new_version=new.version if new else None, has_both_sides=False)


def _compare(old: Program, new: Program) -> Comparison:
    try:
        return compare(old, new)
    except RecursionError:
        raise ContractError(f"{new.path}: the contract is nested too deeply to compare") from None


def _sources_at(contract: str, revision: str) -> SourcesAtRevision:
    folder = Path(os.path.abspath(contract)).parent
    if (root := git.repository_above(folder) or git.repository_above(folder.resolve())) is None:
        advice = "to compare two files, write `contract diff OLD NEW`"
        raise ContractError(f"{contract}: is not in a git repository", help=advice)
    return SourcesAtRevision(root, revision)
