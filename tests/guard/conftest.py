import pytest

from tests.guard.hooks import Session, install
from tests.workspaces import TIMEOUT, enter


@pytest.fixture
def guarded(tmp_path, monkeypatch):
    """Opens a session in a new workspace. `rules` without a header are added to a small contract."""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "")
    monkeypatch.setenv("CONTRACT_BRIEF", "")
    monkeypatch.delenv("GEMINI_PLANS_DIR", raising=False)

    def open_session(rules="", agent="claude", files=None, options=(), **common):
        enter(tmp_path, monkeypatch, rules if rules.startswith(("policy", "contract")) else TIMEOUT + rules, files)
        install(agent, *options)
        return Session(agent, **common).open()

    return open_session
