import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from contractlang.reports.markdown import MOST_BYTES
from contractlang.reports.markdown_text import cell, code, code_block, prose
from contractlang.reports.safe_text import visible_line
from tests.reports.sample_runs import check

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What GitHub links or replaces after parsing, wherever it is not code.
LIVE = re.compile(r"@\w|#\d|GH-\d|://|www\.|:\w+:|\$|\b[0-9a-f]{7}\b")
PIECES = ["`", "``", "|", "\\", " ", "\n", "*", "_", "~~", "a", "@a", "#1", "GH-1", "abc1234", "<b>", "&lt;", "[a](b)"]
texts = st.lists(st.sampled_from([*PIECES, "www.a.com", "http://a", ":x:", "$", "(", ")", ".", '"'])).map("".join)


def inline_tokens(markdown):
    return [child for token in PARSER.parse(markdown) for child in token.children or ()]


def test_one_run(job, snapshot):
    snapshot("out-of-bounds.md", check("markdown", "out-of-bounds").out)


def test_several_runs_come_worst_first(job, snapshot):
    snapshot("several.md", check("markdown", "done", "no-workspace", "blocked", "absent").out)


def test_a_run_adds_no_markup(job):
    tokens = inline_tokens(check("markdown", "awkward", "done").out)
    assert {token.type for token in tokens} <= {"text", "code_inline", "strong_open", "strong_close", "html_inline"}
    assert {token.content for token in tokens if token.type == "html_inline"} == {"<sub>", "</sub>"}
    assert not any(LIVE.search(token.content) for token in tokens if token.type == "text")
    assert any("@octocat" in token.content for token in tokens if token.type == "code_inline")


def test_it_fits_in_a_comment(job):
    out = check("markdown", *["awkward"] * 40, "absent").out
    assert len(out.encode()) <= MOST_BYTES
    assert out.startswith("## ❌ 41 runs: 40 rejected, 1 unreadable")
    assert "cut short" in out.splitlines()[-1]


@given(texts)
def test_prose_is_only_text_and_code(text):
    tokens = inline_tokens(f"Found: {prose(text)}")
    assert {token.type for token in tokens} <= {"text", "code_inline"}
    assert not any(LIVE.search(token.content) for token in tokens if token.type == "text")
    shown = "".join(token.content for token in tokens)
    assert re.sub("[` ]", "", shown) == re.sub("[` ]", "", "Found:" + visible_line(text))


@given(texts.filter(str.strip))
def test_code_shows_its_text(text):
    assert [token.content for token in inline_tokens(f"a {code(text)}")] == ["a ", visible_line(text)]
    assert [token.content for token in PARSER.parse(code_block(text))] == [text + "\n"]


@given(texts)
def test_a_cell_stays_one_cell(text):
    tokens = inline_tokens(f"| a | b |\n|---|---|\n| {cell(prose(text))} | end |")
    assert tokens[-1].content == "end"
    assert {token.type for token in tokens} <= {"text", "code_inline"}


def test_a_quoted_value_stays_in_one_piece():
    assert prose('plan is "<b> of \\"x\\" @a", expected "free trial"') == (
        'plan is `"<b> of \\"x\\" @a"`, expected "free trial"'
    )
