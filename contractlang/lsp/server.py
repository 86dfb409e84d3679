"""The requests that the server answers. Each is one call to a feature."""

import gc
from collections.abc import Callable
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from contractlang.analysis.module import Module
from contractlang.lsp import fixes, navigation, outline
from contractlang.lsp.completion import complete
from contractlang.lsp.hover import hover, signature
from contractlang.lsp.meanings import paragraphs
from contractlang.lsp.messages import LEGEND, Messages, folding_range
from contractlang.lsp.session import Session, path_of
from contractlang.model.errors import ContractError
from contractlang.syntax.grammar import lark_parser

Answer = Callable[[Session, Module, Messages, Any], Any]
_REQUESTS: list[tuple[str, Any, Answer]] = []


def serve() -> None:
    """Speaks on standard input and output until the editor ends it."""
    session = Session()
    _follow_documents(session)
    for method, options, answer in _REQUESTS:
        session.feature(method, options)(_handler(session, answer))
    lark_parser()
    # What is loaded now stays for good. Searching it for garbage again and again would be felt as pauses.
    gc.freeze()
    gc.set_threshold(5_000)
    session.start_io()


def _follow_documents(session: Session) -> None:
    def edited(params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
        session.edited(params.text_document.uri, params.text_document.version)

    def folders_changed(_: object) -> None:
        roots = list(session.workspace.folders) or filter(None, [session.workspace.root_uri])
        session.files.folders = list(map(path_of, roots))

    session.feature(lsp.INITIALIZE)(lambda params: folders_changed(params))
    session.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(lambda params: folders_changed(params))
    session.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(lambda params: edited(params))
    session.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(lambda params: edited(params))
    session.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(lambda params: session.closed(params.text_document.uri))
    session.feature(lsp.SHUTDOWN)(lambda params: session.stop_refreshing())


def _handler(session: Session, answer: Answer) -> Callable[[Any], Any]:
    def handle(params: Any) -> Any:
        view = session.view(params.text_document.uri)
        try:
            return answer(session, *view, params) if view else None
        except ContractError as error:
            raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None

    return handle


def _answers(method: str, options: Any = None) -> Callable[[Answer], Answer]:
    def register(answer: Answer) -> Answer:
        _REQUESTS.append((method, options, answer))
        return answer

    return register


@_answers(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", '"', "/"]))
def _completion(_: Session, module: Module, messages: Messages, params: lsp.CompletionParams) -> lsp.CompletionList:
    offset = messages.offset(params.position)
    completions = complete(module, offset)
    # After a division sign, a list that opens by itself is only in the way.
    if params.context and params.context.trigger_character == "/" and completions.word.start == offset:
        completions.suggestions.clear()
    return messages.completions(completions, params.position)


@_answers(lsp.TEXT_DOCUMENT_HOVER)
def _hover(session: Session, module: Module, messages: Messages, params: lsp.HoverParams) -> lsp.Hover | None:
    offset = messages.offset(params.position)
    meaning = hover(module, offset)
    mark = next((mark for mark in session.marks(messages.uri) if mark.span.start <= offset < mark.span.end), None)
    if meaning and (meaning.has_value or not mark):
        return messages.hover(meaning.span, meaning.markdown)
    if mark and meaning:
        return messages.hover(meaning.span, paragraphs(mark.markdown(), "---", meaning.markdown))
    return messages.hover(mark.span, mark.markdown()) if mark else None


@_answers(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, lsp.SignatureHelpOptions(trigger_characters=["(", ","]))
def _signature(_: Session, module: Module, messages: Messages, params: lsp.SignatureHelpParams) -> Any:
    found = signature(module, messages.offset(params.position))
    return messages.signature(found) if found else None


@_answers(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(session: Session, module: Module, messages: Messages, params: lsp.DefinitionParams) -> Any:
    place = navigation.definition(module, messages.offset(params.position))
    return _locations(session, [place])[0] if place else None


@_answers(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(session: Session, module: Module, messages: Messages, params: lsp.ReferenceParams) -> Any:
    offset, with_declaration = messages.offset(params.position), params.context.include_declaration
    return _locations(session, navigation.references(session.files, module, offset, with_declaration))


@_answers(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(_: Session, module: Module, messages: Messages, params: lsp.DocumentHighlightParams) -> Any:
    spans = navigation.highlights(module, messages.offset(params.position))
    return [lsp.DocumentHighlight(messages.range(span)) for span in spans]


@_answers(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(_: Session, module: Module, messages: Messages, params: lsp.PrepareRenameParams) -> lsp.Range:
    return messages.range(navigation.name_to_rename(module, messages.offset(params.position))[0])


@_answers(lsp.TEXT_DOCUMENT_RENAME)
def _rename(session: Session, module: Module, messages: Messages, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    edits = navigation.rename(session.files, module, messages.offset(params.position), params.new_name)
    files = {path: session.messages_for(path) for path in edits}
    return lsp.WorkspaceEdit(changes={file.uri: file.edits(edits[path]) for path, file in files.items()})


@_answers(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _symbols(_: Session, module: Module, messages: Messages, params: lsp.DocumentSymbolParams) -> Any:
    return messages.symbols(outline.headings(module))


@_answers(lsp.TEXT_DOCUMENT_FOLDING_RANGE)
def _folds(_: Session, module: Module, messages: Messages, params: lsp.FoldingRangeParams) -> list[lsp.FoldingRange]:
    return list(map(folding_range, outline.folds(module)))


@_answers(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
def _tokens(_: Session, module: Module, messages: Messages, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    return messages.tokens(outline.tokens(module))


@_answers(lsp.TEXT_DOCUMENT_FORMATTING)
def _formatting(_: Session, module: Module, messages: Messages, params: lsp.DocumentFormattingParams) -> Any:
    return messages.edits(fixes.formatting(module, messages.text))


@_answers(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix]))
def _actions(
    session: Session, module: Module, messages: Messages, params: lsp.CodeActionParams
) -> list[lsp.CodeAction]:
    if params.context.only and lsp.CodeActionKind.QuickFix not in params.context.only:
        return []
    rules = (mark for mark in session.marks(messages.uri) if mark.is_a_rule)
    broken = [rule.span for rule in rules if rule.findings[0].result == "broken"]
    return list(map(messages.action, fixes.quick_fixes(module, messages.span(params.range), broken)))


@_answers(lsp.TEXT_DOCUMENT_INLAY_HINT)
def _hints(session: Session, _: Module, messages: Messages, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    start, end = messages.span(params.range)
    return [
        messages.hint(mark) for mark in session.marks(messages.uri) if start <= mark.span.end and mark.span.start <= end
    ]


def _locations(session: Session, places: list[navigation.Place]) -> list[lsp.Location]:
    files = {path: session.messages_for(path) for path in {place.path for place in places}}
    return [lsp.Location(files[path].uri, files[path].range(span)) for path, span in places]
