import pytest

from contractlang.lsp import fixes, navigation, outline
from contractlang.lsp.completion import complete
from contractlang.lsp.foreign import foreign_header
from contractlang.lsp.hover import hover, signature
from contractlang.lsp.positions import Lines
from contractlang.lsp.workspace import Workspace, apply_edits
from contractlang.model.diagnostics import Span
from contractlang.model.errors import ContractError
from contractlang.syntax.formatter import format_text
from tests.helpers import rewrite_in_disguise, write
from tests.lsp.editing import opened
from tests.syntax.contract_texts import EVERY_FORM


def test_an_edit_analyses_again_only_the_policies_that_it_may_bear_on(tmp_path):
    workspace, job, team = Workspace(), str(tmp_path / "job.contract"), str(tmp_path / "team.contract")

    def after(path, text):
        workspace.edit(path, text)
        module = workspace.module(job)
        return module.with_policies()[1:], [found.code for found in module.diagnostics]

    uses = 'policy job\nuse "./team.contract"\n'
    workspace.edit(team, "policy team\nlet limit = 1")
    policies, _ = after(job, uses)
    assert after(job, uses + "let x = limit") == (policies, [])
    assert after(team, "policy team\nlet other = 1")[1] == ["unknown-name"]
    assert "bad-use" in after(team, 'policy team\nuse "./job.contract"')[1]
    assert after(job, "policy job\n") == ([], [])


def renamed(folder, text, name):
    workspace = Workspace()
    module, offset = opened(folder, text, workspace)
    edits = navigation.rename(workspace, module, offset, name)
    return apply_edits(module.file.text, edits[module.file.path])


def test_rename_follows_scope(tmp_path):
    text = "policy p\nlet c = 1\nlet a = [‸c.ok for c in calls]\nlet b = c"
    assert renamed(tmp_path, text, "d") == "policy p\nlet c = 1\nlet a = [d.ok for d in calls]\nlet b = c"


def test_renaming_a_parameter_renames_its_variable_in_commands(tmp_path):
    text = 'policy p\nparam id‸: text\nevidence { e = run "x $PARAM_ID $PARAM_IDS" }'
    assert renamed(tmp_path, text, "key") == 'policy p\nparam key: text\nevidence { e = run "x $PARAM_KEY $PARAM_IDS" }'


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("let ‸a = 1\nlet b = 2", "b", "already means"),
        ("let ‸a = [1]\nlet b = count(calls)", "calls", "already means"),
        ("let ‸a = 1\nlet b = [x + a for x in [1]]", "x", "already means"),
        ('let ‸a = "x"\nauthority { allow tool read }', "read", "already means"),
        ("let ‸a = 1\nlet b = a", "every", "already means"),
        ("let ‸a = 1", "true", "already means"),
        ("let ‸a = 1", "a b", "not a name"),
        ("let ‸a = 1\nlet b = a +", "c", "syntax error"),
        ("let a = ‸calls", "c", "only a name"),
        ('effects { deny edit "x" where ‸change.ignored }', "c", "only a name"),
        ('use "std/shell"\nlet a = ‸read_only_commands', "c", "standard library"),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(tmp_path, text, name, reason):
    with pytest.raises(ContractError, match=reason):
        renamed(tmp_path, f"policy p\n{text}", name)


def test_definition_of_a_field_and_of_a_schema(tmp_path):
    write(tmp_path, {"s.json": "{}", "as.json": "{}"})
    module, offset = opened(tmp_path, "policy p\nshape S { size: number }\nparam s: S\nlet a = s.si‸ze")
    assert navigation.definition(module, offset).span == Span(19, 23)
    module, offset = opened(tmp_path, 'policy p\nshape A from "as.json"\nshape S from "s‸.json"')
    assert navigation.definition(module, offset).path == str(tmp_path / "s.json")


@pytest.mark.parametrize(
    "text",
    [
        "contract ‸c",
        "contract c\n‸consequence high # why\n",
        'contract c\r\n‸consequence medium\r\nunit ""\r\nfailure { pass on verified # only\r\n}\r\neffects {}',
    ],
)
def test_adding_the_missing_parts_leaves_no_error(tmp_path, text):
    module, offset = opened(tmp_path, text)
    [fix] = fixes.quick_fixes(module, Span(offset, offset))
    mended = apply_edits(module.file.text, fix.edits)
    assert not opened(tmp_path, mended)[0].has_errors
    assert mended.count("\r\n") in (0, mended.count("\n"))


def test_rules_alone_may_get_the_missing_parts_or_become_a_policy(tmp_path):
    module, offset = opened(tmp_path, 'contract ‸c\nunit "u"\nbudget { calls 3 }\n')
    mended = [apply_edits(module.file.text, fix.edits) for fix in fixes.quick_fixes(module, Span(offset, offset))]
    assert [(text.split()[0], opened(tmp_path, text)[0].has_errors) for text in mended] == [
        ("contract", False),
        ("policy", False),
    ]


def test_if_any_is_offered_only_where_it_matters(tmp_path):
    def results(section, condition):
        module, offset = opened(tmp_path, f'contract c\nunit "u"\n{section} {{ require ‸{condition} }}')
        return [apply_edits(module.file.text, fix.edits) for fix in fixes.quick_fixes(module, Span(offset, offset))]

    [mended] = results("accept", "every c in calls where c.ok: every p in c.paths: exists(p)")
    assert "where c.ok if any: every p in c.paths:" in mended
    assert results("conduct", "every c in calls: c.ok") == results("accept", "every c in calls if any: c.ok") == []


@pytest.mark.parametrize(
    "text",
    ["policy p", "policy p\n\n\n", "\npolicy p\n", "policy p\r\nlet a=1\r\nlet b = 2\r\n", "\ufeffpolicy p\nlet a=1"],
)
def test_the_formatting_edit_gives_what_fmt_gives(tmp_path, text):
    module, _ = opened(tmp_path, text)
    expected = "\ufeff" * text.startswith("\ufeff") + format_text(module.file)
    assert apply_edits(text, fixes.formatting(module, text)) == expected


@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("[Contractor Entry]\nName=Open\nExec=open %f", True),
        ("pragma solidity ^0.8.0;\ncontract Token { uint total; }", True),
        ("contract Token {\n  function f() { require(true); }\n}", True),
        ("version: 1\ncontract: orders", True),
        ("contract: orders\nowner: x", True),
        ('{"contract": "x"}', True),
        ("Feature: Orders API\n  Scenario: get", True),
        ("", False),
        ("# a comment\ncon", False),
        ("contract my-job", False),
        ("contrat job\nunit", False),
        ('unit "no header"', False),
        ("// a comment\ncontract c\naccept { require true }", False),
        ("contract c {\naccept { require true }\n}", False),
    ],
)
def test_other_languages(tmp_path, text, is_foreign):
    assert (foreign_header(opened(tmp_path, text)[0]) is not None) == is_foreign


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 8), ("utf-16", 4), ("utf-32", 3)])
def test_positions(encoding, column):
    lines = Lines("a\r\nb\r😀\u2028\fx\n", encoding)
    assert lines.position(8) == (2, column)
    assert lines.offset(2, column) == 8
    assert (lines.offset(0, 99), lines.offset(9, 0)) == (1, 10)


def test_every_feature_answers_while_a_contract_is_typed(tmp_path):
    for offset in range(0, len(EVERY_FORM), 37):
        for rest in ("", EVERY_FORM[offset + 9 :]):
            module, _ = opened(tmp_path, EVERY_FORM[:offset] + rest)
            word = complete(module, offset).word
            assert word.start <= offset <= word.end
            for feature in (signature, navigation.definition):
                feature(module, offset)
            meaning = hover(module, offset)
            assert meaning is None or meaning.span.start <= offset <= meaning.span.end
            assert all(heading.name for heading in outline.headings(module))


def test_a_policy_that_keeps_its_size_and_mtime_is_read_again(tmp_path):
    write(
        tmp_path, {"job.contract": 'policy job\nuse "team.contract"\nlet b = a', "team.contract": "policy t let a = 1"}
    )
    workspace, job = Workspace(), str(tmp_path / "job.contract")
    assert not workspace.module(job).has_errors
    rewrite_in_disguise(tmp_path / "team.contract", "policy t let z = 1")
    assert workspace.module(job).has_errors
