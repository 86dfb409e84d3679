"""Judging a run or a mutant in a test."""

from contractlang.engine.checking import Checked, Settings
from contractlang.engine.judges import check_with_judges
from contractlang.engine.runs import Run
from contractlang.judging.settings import JudgeSettings
from contractlang.model.checks import Program


def check_example(program: Program, run: Run, settings: Settings) -> Checked:
    """Rubrics get the answers stored with the run. Nobody is asked, so a test is free, repeats and writes nothing."""
    return check_with_judges(program, run, settings, JudgeSettings())
