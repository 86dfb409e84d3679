import os
from pathlib import Path

import pytest

from tests.reports.sample_runs import write_job


@pytest.fixture(scope="session")
def job_folder(tmp_path_factory):
    return write_job(tmp_path_factory.mktemp("job"))


@pytest.fixture
def job(job_folder, monkeypatch):
    """Makes the folder of the sample contract and its runs the working folder."""
    monkeypatch.chdir(job_folder)


@pytest.fixture
def snapshot():
    """Compares a text with its file in snapshots/. `UPDATE_SNAPSHOTS=1` writes the file first."""

    def compare(name, text):
        path = Path(__file__).parent / "snapshots" / name
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")

    return compare
