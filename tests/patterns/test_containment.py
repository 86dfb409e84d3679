import random
from itertools import product

import pytest

from contractlang.patterns.containment import ending_like, glob_covers, pattern_covers
from contractlang.patterns.globs import glob_matcher
from contractlang.patterns.shell import command_pattern, parse_script


@pytest.mark.parametrize(
    ("kind", "outer", "inner", "covers"),
    [
        ("path", "src/", "src/a/*.py", True),
        ("path", "src/**/*", "src/**", True),
        ("path", "src/*", "src/**", False),
        ("path", "**/*.py", "{a,b/c}.py", True),
        ("host", "*.A.org", "api.a.org", True),
        ("read", "**", "src/**", True),
        ("read", "src/**/*", "src/**", False),
        ("command", "git push", "git push -f origin", True),
        ("command", "npm run test*", "npm run test:unit", True),
        ("command", "cat src/*", "cat src/", False),
        ("command", "cat ./*", "cat ./a", False),
        ("command", "rm", "sudo rm", False),
        ("command", "rm", "rm | x", False),
    ],
)
def test_covers(kind, outer, inner, covers):
    assert pattern_covers(kind, outer, inner) is covers


def test_a_glob_that_covers_another_matches_all_that_it_does():
    rng = random.Random(1)
    pieces = ["a", "a", "b", "/", "/", "*", "**", "**/", "?", "[ab]", "[!a]", "[.-b]", "{a,b/}", "./", "\\a", "\\"]
    paths = ["".join(letters) for length in range(6) for letters in product("ab/", repeat=length)] + ["[ab]", "\\"]
    globs = sorted({"".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(300)})
    matched = {glob: set(filter(glob_matcher(glob), paths)) for glob in globs}
    covered = [(outer, inner) for outer in globs for inner in globs if glob_covers(outer, inner)]
    assert len(covered) > 2 * len(globs)
    assert [(outer, inner) for outer, inner in covered if not matched[outer] >= matched[inner]] == []


def test_a_command_pattern_that_covers_another_is_no_less_sure_of_any_command():
    rng = random.Random(1)
    programs = ["git", "git", "rm", "deploy", "uv run deploy", "sudo rm", "xargs rm", "python", "python -m deploy"]
    words = ["push", "a", "./a", "a/", "-f", "-rf", "--force", "--env", "--env=a", "-C", "--"]

    def some(programs, words, most):
        return " ".join([rng.choice(programs), *rng.choices(words, k=rng.randint(0, most))])

    wild = [*words, "*", "a*", "./*", "a/*", "--env=*", "--f*"]
    patterns = sorted({some([*programs, "*", "d*", "uv", "xargs", "sudo"], wild, 2) for _ in range(300)})
    scripts = [some([*programs, "$X", "env rm"], [*words, "$X", '"$X"', "a$X"], 3) for _ in range(300)]
    commands = [command for script in scripts for command in parse_script(script).commands]
    denied = {text: [command_pattern(text).matches(each) is not False for each in commands] for text in patterns}
    allowed = {text: [command_pattern(text).permits(each) is True for each in commands] for text in patterns}
    covered = [(outer, inner) for outer in patterns for inner in patterns if pattern_covers("command", outer, inner)]
    assert len(covered) > 2 * len(patterns)
    wrong = [
        (outer, inner, command.text)
        for outer, inner in covered
        for answers in (denied, allowed)
        for command, wide, narrow in zip(commands, answers[outer], answers[inner], strict=True)
        if narrow and not wide
    ]
    assert wrong == []


def test_a_glob_that_ends_otherwise_shares_no_path():
    rng = random.Random(1)
    pieces = ["a", "a", "b", "b", "/", "*", "**", "**/", "?", "[ab]", "[a", "{a,b/}", "./", "\\a", "\\"]
    paths = ["".join(letters) for length in range(6) for letters in product("ab/", repeat=length)] + ["[ab]", "[a"]
    globs = tuple(sorted({"".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(200)}))
    matched = {glob: set(filter(glob_matcher(glob), paths)) for glob in globs}
    apart = [(one, other) for one in globs for other in {*globs} - {*ending_like(one, globs)}]
    assert len(apart) > len(globs)
    assert [(one, other) for one, other in apart if matched[one] & matched[other] or glob_covers(other, one)] == []
