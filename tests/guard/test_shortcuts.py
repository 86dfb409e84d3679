"""What the guard skips for speed must not change an answer."""

from hypothesis import given
from hypothesis import strategies as st

from contractlang.patterns.shell import command_pattern
from contractlang.patterns.shell.programs import PROGRAMS, SAME_PROGRAM
from contractlang.verdict.rules.actions import only_family

RUNNERS = [name for name, row in PROGRAMS.items() if row.runs or row.launches]
NAMES = sorted({*RUNNERS, "eval", "find", *SAME_PROGRAM, "git", "ls", "python3", "pip3", "Make", "./x", "py*"})


@given(st.lists(st.sampled_from(["run", "-m", "-c", "--force", "pytest", "exec", "*", "a=b"]), max_size=3))
def test_the_program_of_a_pattern_is_that_of_the_compiled_pattern(words):
    for pattern in (" ".join([program, *words]) for program in NAMES):
        assert only_family(pattern) == command_pattern(pattern).only_family, pattern
