import json
from pathlib import Path

import pytest

import contractlang
from tests.fuzz.oracles import ORACLES
from tests.helpers import shell, write

INPUTS = sorted(Path(__file__).with_name("inputs").glob("*/*"))


@pytest.mark.parametrize("file", INPUTS, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_fault_that_was_found_stays_mended(file):
    ORACLES[file.parent.name](file.read_bytes())


@pytest.mark.parametrize("target", ORACLES)
def test_each_oracle_takes_noise(target):
    ORACLES[target](b"\xff{\n")


LONG = 150_000
SLOW_TO_READ = {
    "blank lines in a block": {"role": "assistant", "content": "```mswea_bash_command" + "\n" * LONG},
    "open blocks": [{"role": "assistant", "content": "<bash_code>" * LONG}, {"role": "exit"}],
    "blank lines in an action": {"trajectory": [{"action": "ls" + "\n" * LONG + "x", "observation": ""}]},
    "blank lines before a patch": shell("\n" * LONG + "apply_patch *** Begin Patch"),
    "spaces for a patched file": shell("apply_patch *** Begin Patch\n*** Add File:" + " " * LONG),
}


@pytest.mark.parametrize("name", SLOW_TO_READ)
def test_long_texts_are_read_in_one_pass(name):
    """Each took minutes."""
    ORACLES["transcript"](json.dumps(SLOW_TO_READ[name]).encode())


@pytest.mark.parametrize("doubled", ["{0} + {0}", "[x for x in {0} where x in {0}]"])
def test_a_name_that_is_used_twice_is_followed_once(tmp_path, doubled):
    names = "".join(f"let a{n + 1} = {doubled.format(f'a{n}')}\n" for n in range(30))
    rules = 'authority { allow command a30 }\naccept { require "some": count(a30) > 0 }'
    write(tmp_path, {"a.contract": f'contract a\nunit "A job"\nlet a0 = ["ls"]\n{names}{rules}'})
    assert contractlang.load(tmp_path / "a.contract").name == "a"


@pytest.mark.parametrize("call", ['find("a", IT) == []', 'runs(IT, "ls")', "judge(IT) > 0"])
def test_data_is_no_regex_command_or_rubric(tmp_path, call):
    condition = call.replace("IT", "first(calls).args.it")
    write(tmp_path, {"a.contract": f'contract a\nunit "A job"\naccept {{ require "it": {condition} }}'})
    with pytest.raises(contractlang.ContractError, match=r"expected `(regex|command|rubric)`"):
        contractlang.load(tmp_path / "a.contract")
