from pathlib import Path

import pytest

from tests.fuzz.oracles import ORACLES

INPUTS = sorted(Path(__file__).with_name("inputs").glob("*/*"))


@pytest.mark.parametrize("file", INPUTS, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_fault_that_was_found_stays_mended(file):
    ORACLES[file.parent.name](file.read_bytes())


@pytest.mark.parametrize("target", ORACLES)
def test_each_oracle_takes_noise(target):
    ORACLES[target](b"\xff{\n")
