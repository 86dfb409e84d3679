import random

import pytest
from wcmatch import glob as wcglob

from contractlang.patterns.globs import escape_glob, glob_matcher


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("src/", "src/a/b.py", "srcs/a"),
        ("*.py", ".a.py", "a/b.py"),
        ("**/.env", ".env", "a/.env.example"),
        ("./a/**/b", "a/b", "a/xb"),
        ("*.{js,ts}", "a.ts", "a.py"),
        ("app/[id]/*", "app/[id]/page", "app/x/page"),
        (escape_glob("a*{b,c}"), "a*{b,c}", "axb"),
        ("*a*a*a*a*a*b", "aaaaab", "a" * 200),
    ],
)
def test_examples(glob, inside, outside):
    assert glob_matcher(glob)(inside)
    assert not glob_matcher(glob)(outside)


def test_agrees_with_wcmatch():
    rng = random.Random(1)
    segments = ["a", "b", "*", "**", "*.py", "a*", "?", "[ab]", "[!a]", "[a-c]*", "{a,b}", "{a/b,*.py}", ".*"]
    names = ["a", "b", "c", "ab", ".a", "a.py", ".py"]
    for _ in range(300):
        glob = "/".join(rng.choices(segments, k=rng.randint(1, 3)))
        for _ in range(20):
            path = "/".join(rng.choices(names, k=rng.randint(1, 4)))
            expected = wcglob.globmatch(path, glob, flags=wcglob.GLOBSTAR | wcglob.DOTGLOB | wcglob.BRACE)
            assert glob_matcher(glob)(path) == expected, (glob, path)
