"""Every feature over the protocol, against the real command, as VS Code and as Neovim."""

import asyncio
import os
import sys
from typing import NamedTuple

import pytest
import pytest_asyncio
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.helpers import ROOT, cli, shell, write

pytestmark = [
    pytest.mark.asyncio(loop_scope="module"),
    pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning"),
]

VALID = 'contract job\n\nunit "Do it."\n\naccept {\n  require "😀 all went well": every c in calls: c.ok\n}\n'


class Server(NamedTuple):
    client: pytest_lsp.LanguageClient
    capabilities: lsp.ServerCapabilities
    root: object
    refreshes: list


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=["visual-studio-code", "neovim"])
async def server(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("work space é")
    command = [sys.executable, "-m", "contractlang", "lsp", "--stdio"]
    config = pytest_lsp.ClientServerConfig(command, server_env={**os.environ, "CONTRACTLANG_HOME": str(root / ".home")})
    client, refreshes = await config.start(), []
    client.feature(lsp.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: refreshes.append(params))
    folders = [lsp.WorkspaceFolder(root.as_uri(), "root")]
    params = lsp.InitializeParams(pytest_lsp.client_capabilities(request.param), workspace_folders=folders)
    yield Server(client, (await client.initialize_session(params)).capabilities, root, refreshes)
    assert not client.messages, "the server reported an error"
    await client.shutdown_session()
    await client.stop()


@pytest_asyncio.fixture(loop_scope="module")
async def editor(server, request, monkeypatch):
    monkeypatch.setenv("CONTRACTLANG_HOME", str(server.root / ".home"))
    editor = Editor(server, server.root / request.node.originalname)
    yield editor
    for name in list(editor.texts):
        editor.close(name)


class Editor:
    """Counts columns by itself, in the encoding that was agreed."""

    def __init__(self, server, folder):
        self.server, self.client, self.folder = server, server.client, write(folder, {"./": ""})
        self.texts, self.version = {}, 0
        self.codec, self.unit = ("utf-8", 1) if server.capabilities.position_encoding == "utf-8" else ("utf-16-le", 2)

    def uri(self, name="job.contract"):
        return name if ":" in name else (self.folder / name).as_uri()

    def document(self, name="job.contract"):
        return lsp.TextDocumentIdentifier(self.uri(name))

    async def type(self, text, name="job.contract"):
        self.version += 1
        self.client.diagnostics.pop(self.uri(name), None)
        if name in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri(name))
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            document = lsp.TextDocumentItem(self.uri(name), "contractlang", self.version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(document))
        self.texts[name] = text
        return await self.diagnostics(name)

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.document(name)))

    async def diagnostics(self, name="job.contract"):
        """The next that are published."""
        async with asyncio.timeout(30):
            while self.uri(name) not in self.client.diagnostics:
                await asyncio.sleep(0.005)
        return list(self.client.diagnostics.pop(self.uri(name)))

    def after(self, words, name="job.contract"):
        lines = (self.texts[name].partition(words)[0] + words).split("\n")
        return self.document(name), lsp.Position(len(lines) - 1, len(lines[-1].encode(self.codec)) // self.unit)

    def offset(self, text, position):
        lines = text.split("\n")
        before = lines[position.line].encode(self.codec)[: position.character * self.unit].decode(self.codec)
        return sum(len(line) + 1 for line in lines[: position.line]) + len(before)

    def excerpt(self, range, text=None):
        text = text or self.texts["job.contract"]
        return text[self.offset(text, range.start) : self.offset(text, range.end)]

    def applied(self, edits, text=None):
        text = text or self.texts["job.contract"]
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            text = (
                text[: self.offset(text, edit.range.start)] + edit.new_text + text[self.offset(text, edit.range.end) :]
            )
        return text

    async def complete(self, words):
        found = await self.client.text_document_completion_async(lsp.CompletionParams(*self.after(words)))
        return {item.label: item for item in found.items}

    async def hover(self, words):
        return await self.client.text_document_hover_async(lsp.HoverParams(*self.after(words)))

    async def fixes(self, words):
        document, position = self.after(words)
        params = lsp.CodeActionParams(document, lsp.Range(position, position), lsp.CodeActionContext([]))
        actions = await self.client.text_document_code_action_async(params)
        return [self.applied(action.edit.changes[self.uri()]) for action in actions]

    async def hints(self):
        params = lsp.InlayHintParams(self.document(), lsp.Range(lsp.Position(0, 0), lsp.Position(999, 0)))
        return {hint.position.line: hint.label for hint in await self.client.text_document_inlay_hint_async(params)}


async def test_diagnostics_as_you_type(editor):
    assert await editor.type(VALID) == []
    faulty = VALID.replace("c.ok", "c.okk\n  requir cals").replace("Do it.", "Do\u2028it.\f")
    for text in (faulty, "\ufeff" + faulty.replace("\n", "\r\n")):
        found = await editor.type(text)
        assert [(editor.excerpt(each.range), each.code) for each in found] == [
            ("okk", "unknown-field"),
            ("requir", "unknown-keyword"),
            ("cals", "unknown-name"),
        ]
    editor.close("job.contract")
    assert await editor.diagnostics() == []


async def test_a_file_follows_the_policy_that_it_uses_saved_or_not(editor):
    assert [found.code for found in await editor.type(VALID + 'use "./team.contract"\nlet x = limit')] == ["bad-use"]
    write(editor.folder, {"team.contract": "policy team\nlet limit = 1"})
    assert await editor.diagnostics() == []
    await editor.type("policy team\nlet limits = 1", "team.contract")
    assert [found.code for found in await editor.diagnostics()] == ["unknown-name"]
    editor.close("team.contract")
    assert await editor.diagnostics() == []


async def test_an_untitled_document(editor):
    assert [found.code for found in await editor.type("contract c", "untitled:Untitled-1")] == ["missing-part"]


async def test_another_language_gets_one_note_and_no_answers(editor):
    [note] = await editor.type("[Contractor Entry]\nName=Open\nExec=open %f\n")
    assert note.severity == lsp.DiagnosticSeverity.Information
    assert await editor.client.text_document_completion_async(lsp.CompletionParams(*editor.after("Name"))) is None


async def test_completion_in_a_half_typed_file(editor):
    write(editor.folder, {"people.csv": "id,first name\n"})
    await editor.type('contract c\nevidence { t = table from "people.csv" }\naccept {\n  require "😀": t[1].fi\neff')
    items = await editor.complete(".fi")
    assert 't[1]["first name"]\n' in editor.applied([items["first name"].text_edit])
    assert "t[1].id\n" in editor.applied([items["id"].text_edit])
    await editor.type("contract c\nbud")
    budget = (await editor.complete("bud"))["budget"]
    assert budget.insert_text_format == lsp.InsertTextFormat.Snippet
    assert editor.applied([budget.text_edit]) == "contract c\nbudget {\n\ttime ${1:30m}\n}"


async def test_a_completion_inserts_nothing_over_what_follows_the_cursor_unless_asked(editor):
    await editor.type('contract c\nunit "Do it."\nuse "std/no"')
    edit = (await editor.complete("std/"))["std/no-stubs"].text_edit
    if editor.client.capabilities.text_document.completion.completion_item.insert_replace_support:
        assert (editor.excerpt(edit.insert), editor.excerpt(edit.replace)) == ("std/", "std/no")
    else:
        assert editor.excerpt(edit.range) == "std/no"


async def test_hover_and_signature_help(editor):
    await editor.type(VALID + "let x = mentions(final_message, ")
    found = await editor.hover("c.o")
    assert editor.excerpt(found.range) == "ok"
    assert "ok: bool" in found.contents.value
    help = await editor.client.text_document_signature_help_async(lsp.SignatureHelpParams(*editor.after("message, ")))
    assert (help.signatures[0].label, help.active_parameter) == ("mentions(text: text, phrase: any) -> bool", 1)


async def test_definition_in_the_standard_library(editor):
    await editor.type(VALID + 'use "std/shell"\nlet x = read_only_commands')
    for words in ("std/sh", "read_on"):
        found = await editor.client.text_document_definition_async(lsp.DefinitionParams(*editor.after(words)))
        assert found.uri.endswith("/std/shell.contract")
    library = (ROOT / "contractlang/std/shell.contract").read_text()
    assert editor.excerpt(found.range, library) == "read_only_commands"


async def test_references_and_rename_across_files(editor):
    team, other = (
        "policy team\r\nlet limit = 1\r\n",
        'policy other\nuse "../team.contract"\nlet y = ["e\u0301😀", limit]',
    )
    write(
        editor.folder, {"team.contract": team, "sub/other.contract": other, "apart.contract": "policy a let limit = 2"}
    )
    await editor.type(VALID + 'use "./team.contract"\nlet x = limit + limit')
    document, position = editor.after("= lim")
    found = await editor.client.text_document_references_async(
        lsp.ReferenceParams(lsp.ReferenceContext(include_declaration=False), document, position)
    )
    assert [place.uri for place in found] == [editor.uri(), editor.uri(), editor.uri("sub/other.contract")]
    lit = await editor.client.text_document_document_highlight_async(lsp.DocumentHighlightParams(document, position))
    assert [editor.excerpt(each.range) for each in lit] == ["limit", "limit"]
    word = await editor.client.text_document_prepare_rename_async(lsp.PrepareRenameParams(document, position))
    assert editor.excerpt(word) == "limit"
    changes = (await editor.client.text_document_rename_async(lsp.RenameParams(document, position, "cap"))).changes
    texts = {"job.contract": editor.texts["job.contract"], "team.contract": team, "sub/other.contract": other}
    assert len(changes) == len(texts)
    for name, text in texts.items():
        assert editor.applied(changes[editor.uri(name)], text) == text.replace("limit", "cap")
    with pytest.raises(JsonRpcException, match="already means"):
        await editor.client.text_document_rename_async(lsp.RenameParams(document, position, "y"))


async def test_symbols_and_folds(editor):
    await editor.type("# One.\n# Two.\n" + VALID)
    symbols = await editor.client.text_document_document_symbol_async(lsp.DocumentSymbolParams(editor.document()))
    assert [symbol.name for symbol in symbols] == ["job", 'unit "Do it."', "accept"]
    assert [symbol.name for symbol in symbols[2].children] == ["😀 all went well"]
    folds = await editor.client.text_document_folding_range_async(lsp.FoldingRangeParams(editor.document()))
    assert [(fold.start_line, fold.end_line, fold.kind) for fold in folds] == [(0, 1, "comment"), (6, 7, None)]


async def test_semantic_tokens(editor):
    await editor.type('policy p\r\nlet cost = count("""😀\r\nb""") # c\r\nbudget { cost $5 * cost }')
    found = await editor.client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(editor.document()))
    kinds, line, column, tokens = editor.server.capabilities.semantic_tokens_provider.legend.token_types, 0, 0, []
    for down, across, length, kind, _ in zip(*[iter(found.data)] * 5, strict=True):
        line, column = line + down, across + column * (not down)
        text = editor.excerpt(lsp.Range(lsp.Position(line, column), lsp.Position(line, column + length)))
        tokens.append(f"{text}:{kinds[kind]}")
    assert " ".join(tokens) == (
        'policy:keyword p:namespace let:keyword cost:variable count:function """😀:string b""":string # c:comment '
        "budget:keyword cost:keyword $5:number cost:variable"
    )


async def test_formatting(editor):
    params = lsp.DocumentFormattingParams(editor.document(), lsp.FormattingOptions(4, True))
    await editor.type(VALID.replace(": ", ":").replace("\n", "\r\n"))
    assert editor.applied(await editor.client.text_document_formatting_async(params)) == VALID.replace("\n", "\r\n")
    await editor.type("contract   c {")
    assert not await editor.client.text_document_formatting_async(params)


async def test_quick_fixes(editor):
    await editor.type(VALID.replace("c.ok", "c.okk"))
    assert await editor.fixes("c.ok") == [VALID, VALID.replace("calls: c.ok", "calls if any: c.okk")]
    await editor.type(VALID + "consequence high\n")
    [mended] = await editor.fixes("conse")
    assert [found.code for found in await editor.type(mended)] == ["unused-evidence"]


async def test_the_last_verdict_appears_without_an_edit(editor):
    events = [shell("ls")] * 49 + [shell("make", exit=2)]
    write(editor.folder, {"job.contract": VALID, "run/events.jsonl": events})
    await editor.type(VALID)
    assert await editor.hints() == {}
    assert cli("check", editor.folder / "job.contract", editor.folder / "run").code == 1
    [found] = await editor.diagnostics()
    assert (found.source, found.code, found.range.start.line) == ("contract check", "broken", 5)
    assert "49 of 50" in found.message
    assert await editor.hints() == {0: "✗ rejected (partial)", 5: "✗ broken (49 of 50)"}
    can_refresh = editor.client.capabilities.workspace.inlay_hint is not None
    assert bool(editor.server.refreshes) == can_refresh
    assert "step 50" in (await editor.hover("all we")).contents.value
    assert await editor.fixes("all we") == []
    await editor.type("# Moved.\n" + VALID)
    assert (await editor.hints())[6] == "✗ broken (49 of 50)"
    assert await editor.type(VALID.replace("c.ok", "not c.ok")) == []
    assert await editor.hints() == {0: "edited since the last check"}
