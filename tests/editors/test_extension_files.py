"""The VS Code extension's declarative files stay in step with the language. This needs no Node."""

import json
import re
import tomllib

import pytest

from contractlang.lsp.vocabulary import without_placeholders
from contractlang.syntax.grammar import lark_parser, spellings
from tests.helpers import EXAMPLES, ROOT, cli, write


def read(name):
    return json.loads((ROOT / "vscode-extension" / name).read_text(encoding="utf-8"))


MANIFEST = read("package.json")
RULES = read("syntaxes/contractlang.tmLanguage.json")["repository"]


def test_textmate_and_lark_have_the_same_keywords():
    alternatives = (re.search(r"\(([a-z|]+)\)", rule["match"])[1] for rule in RULES["keywords"]["patterns"])
    highlighted = [word for words in alternatives for word in words.split("|")]
    assert sorted(highlighted) == sorted(word for word in spellings().values() if word.isalpha())


@pytest.mark.parametrize("literal", ["1_000", "0.5", "20%", "$5.50", "1h30m", "250ms", "1.5d", "5w", "$", "1h3"])
def test_textmate_and_lark_read_the_same_numbers(literal):
    terminals = (lark_parser().get_terminal(name) for name in ("NUMBER", "PERCENT", "MONEY", "DURATION"))
    is_a_number = any(re.fullmatch(terminal.pattern.to_regexp(), literal) for terminal in terminals)
    assert bool(re.fullmatch(RULES["numbers"]["match"], literal)) == is_a_number


@pytest.mark.parametrize("snippet", read("snippets/contractlang.json").values(), ids=lambda snippet: snippet["prefix"])
def test_each_snippet_is_a_faultless_contract(tmp_path, snippet):
    write(tmp_path, {"job.contract": without_placeholders("\n".join(snippet["body"]))})
    assert cli("lint", tmp_path, "--format", "json").json() == []
    assert cli("fmt", "--check", tmp_path).code == 0


def test_the_schemas_are_the_projects_own_and_fit_the_examples_names():
    for entry in MANIFEST["contributes"]["jsonValidation"] + MANIFEST["contributes"]["yamlValidation"]:
        assert (ROOT / entry["url"]).is_file()
        assert entry["url"].removeprefix("./") in (ROOT / "vscode-extension/build.mjs").read_text(encoding="utf-8")
        assert any(EXAMPLES.rglob(entry["fileMatch"].replace(".json", ".yaml")))


def test_the_extension_has_the_packages_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert MANIFEST["version"] == project["version"]


def test_the_lock_file_names_no_registry():
    assert [name for name, package in read("package-lock.json")["packages"].items() if "resolved" in package] == []


def test_each_command_and_setting_is_documented():
    page = (ROOT / "docs/reference/editors.md").read_text(encoding="utf-8")
    contributes = MANIFEST["contributes"]
    names = [command["title"] for command in contributes["commands"]] + list(contributes["configuration"]["properties"])
    assert [name for name in names if name not in page] == []
