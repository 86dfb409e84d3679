"""The features' plain data in the protocol's types, as far as the client says it can take them."""

from typing import Any

from lsprotocol import types as lsp
from pygls.capabilities import get_capability  # type: ignore[attr-defined]

from contractlang.lsp import outline
from contractlang.lsp.completion import Completions
from contractlang.lsp.fixes import QuickFix
from contractlang.lsp.hover import Signature
from contractlang.lsp.positions import Lines
from contractlang.lsp.suggestions import Suggestion
from contractlang.lsp.verdicts import Mark
from contractlang.lsp.vocabulary import without_placeholders
from contractlang.lsp.workspace import Edit
from contractlang.model.diagnostics import Diagnostic, Span
from contractlang.model.report import Finding
from contractlang.reports.safe_text import visible, visible_line

LEGEND = lsp.SemanticTokensLegend(list(outline.TOKEN_KINDS), list(outline.TOKEN_MODIFIERS))
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_COMPLETION_KINDS = {
    "form": lsp.CompletionItemKind.Snippet,
    "keyword": lsp.CompletionItemKind.Keyword,
    "variable": lsp.CompletionItemKind.Variable,
    "function": lsp.CompletionItemKind.Function,
    "field": lsp.CompletionItemKind.Field,
    "value": lsp.CompletionItemKind.Value,
    "type": lsp.CompletionItemKind.Class,
    "file": lsp.CompletionItemKind.File,
    "folder": lsp.CompletionItemKind.Folder,
}
_SYMBOL_KINDS = {
    "file": lsp.SymbolKind.Module,
    "section": lsp.SymbolKind.Namespace,
    "rule": lsp.SymbolKind.Boolean,
    "setting": lsp.SymbolKind.Property,
    "field": lsp.SymbolKind.Field,
    "param": lsp.SymbolKind.Constant,
    "shape": lsp.SymbolKind.Class,
    "rubric": lsp.SymbolKind.Interface,
}


class Messages:
    """For one text of one file."""

    def __init__(self, uri: str, text: str, encoding: str, client: lsp.ClientCapabilities) -> None:
        self.uri = uri
        self.text = text
        self._lines = Lines(text, encoding)
        self._client = client

    def offset(self, position: lsp.Position) -> int:
        return self._lines.offset(position.line, position.character)

    def span(self, range: lsp.Range) -> Span:
        return Span(self.offset(range.start), self.offset(range.end))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(*(lsp.Position(*self._lines.position(offset)) for offset in span))

    def edits(self, edits: list[Edit]) -> list[lsp.TextEdit]:
        return [lsp.TextEdit(self.range(span), text) for span, text in edits]

    def diagnostic(self, found: Diagnostic) -> lsp.Diagnostic:
        message = visible(found.message + (f"\nhelp: {found.help}" if found.help else ""))
        severity = _SEVERITIES[found.severity]
        return lsp.Diagnostic(self.range(found.span), message, severity, found.code, source="contractlang")

    def foreign_notice(self, span: Span) -> lsp.Diagnostic:
        message = "this file does not open with `contract NAME` or `policy NAME`, so it is left to other tools"
        severity = lsp.DiagnosticSeverity.Information
        return lsp.Diagnostic(self.range(span), message, severity, "missing-header", source="contractlang")

    def finding(self, mark: Mark, finding: Finding) -> lsp.Diagnostic:
        """It is about the run and no fault of the contract, so it is neither an error nor a warning."""
        subject = f"{finding.label}: " * (not mark.is_a_rule)
        # Editors show it above the hover, which has the witnesses.
        message = visible_line(f"{finding.result} in the last check: {subject}{finding.message}")
        severity = lsp.DiagnosticSeverity.Information if finding.result == "broken" else lsp.DiagnosticSeverity.Hint
        range = self.range(self._lines.by_line(mark.span)[0])
        return lsp.Diagnostic(range, message, severity, finding.result, source="contract check")

    def hint(self, mark: Mark) -> lsp.InlayHint:
        """Where the rule's first line ends."""
        first_line = self._lines.by_line(mark.span)[0]
        return lsp.InlayHint(
            self.range(first_line).end, mark.label, tooltip=_markdown(mark.markdown()), padding_left=True
        )

    def hover(self, span: Span, markdown: str) -> lsp.Hover:
        return lsp.Hover(self._markup(markdown, "hover.content_format"), self.range(span))

    def completions(self, completions: Completions, cursor: lsp.Position) -> lsp.CompletionList:
        word = self.range(completions.word)
        items = [self._completion(found, word, cursor, place) for place, found in enumerate(completions.suggestions)]
        # What follows a folder is known only once it has been typed.
        return lsp.CompletionList(any(found.kind == "folder" for found in completions.suggestions), items)

    def _completion(self, found: Suggestion, word: lsp.Range, cursor: lsp.Position, place: int) -> lsp.CompletionItem:
        is_snippet = bool(found.snippet and self._can("completion.completion_item.snippet_support"))
        text = found.snippet or found.label
        text = without_placeholders(text) if found.snippet and not is_snippet else text
        formats = "completion.completion_item.documentation_format"
        return lsp.CompletionItem(
            found.label,
            kind=_COMPLETION_KINDS[found.kind],
            detail=found.detail or None,
            documentation=(self._markup(found.doc, formats) if self._can(formats) else found.doc)
            if found.doc
            else None,
            sort_text=f"{place:05}",
            filter_text=found.found_by or (f".{found.label}" if found.replaces else None),
            additional_text_edits=self.edits(list(found.also)) or None,
            insert_text_format=lsp.InsertTextFormat.Snippet if is_snippet else None,
            text_edit=self._insertion(text, self.range(found.replaces) if found.replaces else word, cursor),
        )

    def _insertion(self, text: str, range: lsp.Range, cursor: lsp.Position) -> lsp.TextEdit | lsp.InsertReplaceEdit:
        """Under a fast typist our text is ahead of the request, and VS Code would overwrite the closing quote."""
        if range.end > cursor and self._can("completion.completion_item.insert_replace_support"):
            return lsp.InsertReplaceEdit(text, lsp.Range(range.start, cursor), range)
        return lsp.TextEdit(range, text)

    def signature(self, found: Signature) -> lsp.SignatureHelp:
        information = "signature_help.signature_information"
        by_offset = self._can(f"{information}.parameter_information.label_offset_support")
        parameters = [
            lsp.ParameterInformation((start, end) if by_offset else found.label[start:end])
            for start, end in found.parameters
        ]
        doc = self._markup(found.doc, f"{information}.documentation_format")
        return lsp.SignatureHelp([lsp.SignatureInformation(found.label, doc, parameters)], 0, found.active)

    def action(self, fix: QuickFix) -> lsp.CodeAction:
        return lsp.CodeAction(
            fix.title,
            kind=lsp.CodeActionKind.QuickFix,
            diagnostics=[self.diagnostic(fix.mends)] if fix.mends else None,
            is_preferred=fix.mends is not None,
            edit=lsp.WorkspaceEdit(changes={self.uri: self.edits(fix.edits)}),
        )

    def symbols(self, headings: list[outline.Heading]) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
        if self._can("document_symbol.hierarchical_document_symbol_support"):
            return list(map(self._symbol, headings))
        return [
            lsp.SymbolInformation(lsp.Location(self.uri, self.range(found.span)), found.name, _symbol_kind(found))
            for heading in headings
            for found in (heading, *heading.children)
        ]

    def _symbol(self, heading: outline.Heading) -> lsp.DocumentSymbol:
        ranges = self.range(heading.span), self.range(heading.name_span)
        children = list(map(self._symbol, heading.children))
        return lsp.DocumentSymbol(heading.name, _symbol_kind(heading), *ranges, heading.detail, children=children)

    def tokens(self, tokens: list[outline.Token]) -> lsp.SemanticTokens:
        data: list[int] = []
        last_line = last_column = 0
        for token in tokens:
            modifiers = 1 << outline.TOKEN_MODIFIERS.index(token.modifier) if token.modifier else 0
            for part in self._lines.by_line(token.span):
                line, column = self._lines.position(part.start)
                data += line - last_line, column - last_column * (line == last_line), self._lines.length(part)
                data += outline.TOKEN_KINDS.index(token.kind), modifiers
                last_line, last_column = line, column
        return lsp.SemanticTokens(data)

    def _markup(self, markdown: str, formats: str) -> lsp.MarkupContent:
        takes_markdown = lsp.MarkupKind.Markdown in (self._can(formats) or ())
        return _markdown(markdown) if takes_markdown else lsp.MarkupContent(lsp.MarkupKind.PlainText, markdown)

    def _can(self, capability: str) -> Any:
        return get_capability(self._client, f"text_document.{capability}")


def folding_range(fold: outline.Fold) -> lsp.FoldingRange:
    return lsp.FoldingRange(fold.first_line, fold.last_line, kind="comment" if fold.is_comment else None)


def _markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)


def _symbol_kind(heading: outline.Heading) -> lsp.SymbolKind:
    return _SYMBOL_KINDS.get(heading.kind, lsp.SymbolKind.Variable)
