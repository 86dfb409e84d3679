import os

import grimp
import pytest

from contractlang.engine.contracts import loading
from tests.helpers import rewrite_in_disguise, write


@pytest.mark.parametrize("path", ["grammar/contract.lark", "model/system/folders.py", "patterns/shell/parser.py"])
def test_an_edit_at_any_depth_changes_the_stamp(tmp_path, monkeypatch, path):
    write(tmp_path, {"grammar/": "", path: "old"})
    monkeypatch.setattr(loading, "resource_path", lambda *parts: os.path.join(tmp_path, *parts))
    before = loading._compiler_stamp.__wrapped__()
    write(tmp_path, {"model/__pycache__/types.pyc": ""})
    assert loading._compiler_stamp.__wrapped__() == before
    rewrite_in_disguise(tmp_path / path, "new")
    assert loading._compiler_stamp.__wrapped__() != before


def test_the_stamp_covers_every_module_that_compiling_imports():
    reached = grimp.build_graph("contractlang", cache_dir=None).find_upstream_modules(loading.__name__)
    assert "contractlang.compiler.program" in reached
    assert not {folder for name in reached for folder in name.split(".")[:-1]} & set(loading._BEYOND_THE_COMPILER)
