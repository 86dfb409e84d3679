import pytest

from contractlang.analysis import loader
from contractlang.engine.contracts.warned import load_with_warnings

CLEAN = 'policy p\r\nuse "base.contract"\r\neffects { deny edit "secrets/**" }\r\n'


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    """The files that were parsed, in a workspace with a contract that has no warning."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.contract").write_text(CLEAN)
    (tmp_path / "base.contract").write_text("policy base\nbudget { calls 5 }\n")
    paths, load = [], loader._Loader.load
    monkeypatch.setattr(loader._Loader, "load", lambda self, path: paths.append(path) or load(self, path))
    return paths


def codes():
    return [found.code for found in load_with_warnings("job.contract")[1]]


def test_a_contract_without_warnings_is_parsed_only_the_first_time(parsed):
    assert codes() == codes() == []
    assert parsed == ["job.contract", "base.contract"]


def test_a_folder_that_appears_later_is_warned_of_each_time(parsed, tmp_path):
    assert codes() == []
    (tmp_path / "secret").mkdir()
    assert codes() == codes() == ["near-folder"]
    assert parsed.count("job.contract") == 3


def test_a_changed_policy_is_linted_again(parsed, tmp_path):
    assert codes() == []
    (tmp_path / "base.contract").write_text("policy base\nbudget { calls 6 }\n")
    assert codes() == []
    assert parsed.count("job.contract") == 2
