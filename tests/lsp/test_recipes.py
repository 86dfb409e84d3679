"""Recipes as completions. What each one means is tested in `cases/recipes.yaml`."""

from textwrap import dedent

import pytest

from contractlang.lsp.completion import complete
from contractlang.lsp.recipes import recipes
from contractlang.lsp.vocabulary import without_placeholders
from tests.lsp.editing import opened

HEAD = 'contract job\nunit "Do it."  # Soon.\n'
OUTCOME = 'outcome { require exists("x") }\n'
FULL = (
    'evidence {\n  unit_tests = tests from run "pytest --junitxml=$REPORT"\n  customers = text from "a"\n  ‸\n}\n'
    'accept {\n  require "the linter passes": unit_tests.ok and "a" in customers  # Both.\n  ‸\n}\n'
    "let total = 1\n‸\neffects { ‸ }\nconduct { require total < usage.calls }\nauthority { deny tool web }\n‸"
)
PLACES = [
    HEAD + OUTCOME + "‸",
    HEAD + "‸\n" + OUTCOME,
    HEAD + 'outcome {\n  ‸\n  require exists("x")\n}\n',
    *(
        HEAD + FULL.replace("‸", "", place).replace("‸", "|", 1).replace("‸", "").replace("|", "‸")
        for place in range(5)
    ),
    (HEAD + FULL.replace("‸", "", 4)).replace("\n", "\r\n"),
]


def offered(folder, text):
    return {found.label: found for found in complete(*opened(folder, text)).suggestions if found.detail == "recipe"}


def accepted(folder, text, wish):
    found, text = offered(folder, text)[wish], dedent(text).replace("‸", "")
    end = len(text)
    for span, new in sorted([(found.replaces, without_placeholders(found.snippet)), *found.also], reverse=True):
        assert span.end <= end, "edits overlap"
        text, end = text[: span.start] + new + text[span.end :], span.start
    return text


@pytest.mark.parametrize("place", PLACES, ids=range(len(PLACES)))
def test_every_recipe_compiles_wherever_it_is_typed(tmp_path, place):
    for recipe in recipes():
        for typed in ("", recipe.wish.lower()[:-1]):
            text = accepted(tmp_path, place.replace("‸", typed + "‸"), recipe.wish)
            assert list(map(str, opened(tmp_path, text)[0].diagnostics)) == [], text


def test_all_recipes_fit_in_one_contract_and_a_second_time(tmp_path):
    text = HEAD + OUTCOME
    for recipe in [*recipes(), *recipes()[1:]]:
        text = accepted(tmp_path, text + "\n‸", recipe.wish)
    assert not opened(tmp_path, text)[0].has_errors
    assert text.count("tests from run") == 1


@pytest.mark.parametrize(
    ("typed", "wishes"),
    [
        ("depend‸", ["No new dependencies"]),
        ("accept {\n  no new dep‸\n}", ["No new dependencies"]),
        ("paid REFUND ‸", ["A refund of at most what was paid"]),
        ("dedupe‸", ["Duplicates are removed"]),
        ('use "std/no-new-dependencies"\ndepend‸', []),
        ("accept {\n  require\n    cover‸\n}", []),
        ('accept {\n  cover‸ require exists("x")\n}', []),
        ("shape A {\n  cover‸\n}", []),
        ("# {cover‸", []),
        ('let a = """\ncover‸\n"""', []),
    ],
)
def test_a_recipe_is_found_by_its_words_where_a_rule_may_start(tmp_path, typed, wishes):
    assert list(offered(tmp_path, HEAD + typed)) == wishes


def test_a_policy_is_offered_no_criterion(tmp_path):
    found = offered(tmp_path, "policy p\n‸")
    assert ("A small diff" in found, "All tests pass" in found) == (True, False)


def test_the_editor_can_go_on_filtering_and_tab_through_the_blanks(tmp_path):
    [found] = offered(tmp_path, HEAD + "small li‸").values()
    assert found.found_by.startswith("small li")
    assert "<= ${1:200}" in found.snippet
    assert [blank for recipe in recipes() for blank in recipe.blanks if blank not in recipe.text] == []
