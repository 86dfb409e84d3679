"""What the guard skips for speed must not change an answer."""

from hypothesis import given
from hypothesis import strategies as st

from contractlang.patterns.secrets import known
from contractlang.patterns.shell import command_pattern
from contractlang.patterns.shell.programs import PROGRAMS, SAME_PROGRAM
from contractlang.recording.store.stand_ins import StandIns
from contractlang.verdict.rules.actions import only_family

RUNNERS = [name for name, row in PROGRAMS.items() if row.runs or row.launches]
NAMES = sorted({*RUNNERS, "eval", "find", *SAME_PROGRAM, "git", "ls", "python3", "pip3", "Make", "./x", "py*"})


@given(st.lists(st.sampled_from(["run", "-m", "-c", "--force", "pytest", "exec", "*", "a=b"]), max_size=3))
def test_the_program_of_a_pattern_is_that_of_the_compiled_pattern(words):
    for pattern in (" ".join([program, *words]) for program in NAMES):
        assert only_family(pattern) == command_pattern(pattern).only_family, pattern


def test_a_text_that_showed_no_secret_is_masked_once_more_is_known_of_it(monkeypatch):
    monkeypatch.setattr(known, "_known", {})
    text = "Xq7vLp2mZr9tKw4d"
    assert StandIns().text(text) == text
    assert text not in StandIns().text(text, is_credentials=True)
    known.learn_variables({"API_TOKEN": text})
    assert text not in StandIns().text(text)
