"""The short way to our modules against Python's own."""

import os
import py_compile
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

import pytest

from contractlang.model.system.bytecode import BytecodeLoader

NAME = "contractlang.sample"


def compiled(source, **options):
    source.parent.mkdir(exist_ok=True)
    source.write_text("VALUE = 1\n")
    options.setdefault("invalidation_mode", py_compile.PycInvalidationMode.TIMESTAMP)
    return Path(py_compile.compile(source, **options))


@pytest.mark.parametrize("file", ["sample.py", "sample/__init__.py"])
def test_it_gives_the_module_that_python_gives(file, tmp_path):
    compiled(tmp_path / file)
    loaded = []
    for finder in (BytecodeLoader, PathFinder):
        spec = finder.find_spec(NAME, [str(tmp_path)])
        spec.loader.exec_module(module := module_from_spec(spec))
        loaded.append({name: value for name, value in vars(module).items() if name not in ("__spec__", "__loader__")})
    assert loaded[0] == loaded[1]
    assert loaded[0]["VALUE"] == 1


SPOILED = {
    "a longer source": lambda source, _: source.write_text("VALUE = 22\n"),
    "a source of another time": lambda source, _: os.utime(source, (1, 1)),
    "a source from before 1970": lambda source, _: os.utime(source, (-1, -1)),
    "no source": lambda source, _: source.unlink(),
    "no bytecode": lambda _, cached: cached.unlink(),
    "bytecode that is cut short": lambda _, cached: cached.write_bytes(cached.read_bytes()[:30]),
    "another Python's bytecode": lambda _, cached: cached.write_bytes(b"\0" + cached.read_bytes()[1:]),
    "bytecode by hash": lambda source, _: compiled(
        source, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH
    ),
}


@pytest.mark.parametrize("spoil", SPOILED.values(), ids=SPOILED)
def test_anything_else_is_left_to_python(spoil, tmp_path):
    spoil(source := tmp_path / "sample.py", compiled(source))
    assert BytecodeLoader.find_spec(NAME, [str(tmp_path)]) is None


def test_other_packages_are_left_to_python(tmp_path):
    compiled(tmp_path / "sample.py")
    assert BytecodeLoader.find_spec("other.sample", [str(tmp_path)]) is None
