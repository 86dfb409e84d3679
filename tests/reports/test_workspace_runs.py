"""Every format on the runs that come from a workspace: live, recorded, and against a revision."""

import re

import pytest

from tests.helpers import cli
from tests.workspaces import enter, sh, start

TOKEN = "ghp_" + "a1" * 18
WORK = rf"""
printf '<script>x</script> \033[31m\001\n::error::x\n{TOKEN}\n' > src/app.py
touch "$(printf 'stray\n::warning::y')"; echo KEY=hunter2 > .env
"""
CONTRACT = """\
contract job
unit "x"
evidence { shown = run "cat src/app.py; exit 1" }
accept { require "it works": shown.ok }
effects { allow change "src/**" }
"""


@pytest.mark.parametrize("way", [(), ("../record",), ("--base", "main")], ids=["live", "recorded", "base"])
def test_the_failure_shows_and_text_stays_text(tmp_path, monkeypatch, way):
    enter(tmp_path, monkeypatch, CONTRACT, {".env": "KEY=old\n"})
    start("--out", "../record")
    sh(WORK)
    assert cli("check", "job.contract").code == 1
    for format in ("text", "json", "junit", "sarif", "markdown", "html"):
        result = cli("check", "job.contract", *way, "--format", format)
        assert result.code == 1, result.err
        assert all(words in result.out.lower() for words in ("rejected", "it works", "stray", "script")), format
        assert not re.search(rf"[\x01\x1b]|^\s*::|hunter2|{TOKEN}", result.out, re.MULTILINE), format
        assert format not in ("junit", "html") or "<script" not in result.out
