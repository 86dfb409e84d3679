"""The text in a server's response, if the model read the whole prompt and finished its reply."""

import msgspec

from contractlang.judging.prompts import SOUND_ANSWER, Prompt

# No model's context is smaller, so a lower count is a placeholder and says nothing of a cut.
_SMALLEST_CONTEXT = 256


class UnusableReply(Exception):  # noqa: N818
    """The message goes on from "the judge"."""

    def __init__(self, fault: str, need: str = SOUND_ANSWER) -> None:
        super().__init__(fault)
        self.need = need


class NoReply(UnusableReply):
    """What came is no model's reply at all."""


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _ChatMessage(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _ChatMessage
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class _Block(msgspec.Struct):
    type: str
    text: str = ""


class _Message(msgspec.Struct):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


def read_openai(body: bytes, prompt: Prompt) -> str:
    try:
        completion = msgspec.json.decode(body, type=_Completion)
        choice = completion.choices[0]
    except (ValueError, IndexError, RecursionError, msgspec.MsgspecError):
        raise NoReply("sent something other than a chat completion", "the url of the API") from None
    _check_whole(prompt, completion.usage, "refusal" if choice.message.refusal else choice.finish_reason)
    return choice.message.content or ""


def read_anthropic(body: bytes, prompt: Prompt) -> str:
    try:
        message = msgspec.json.decode(body, type=_Message)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        raise NoReply("sent something other than a message", "the url of the API") from None
    _check_whole(prompt, message.usage, message.stop_reason)
    return "".join(block.text for block in message.content if block.type == "text")


def _check_whole(prompt: Prompt, usage: _Usage | None, ending: str | None) -> None:
    if ending in ("refusal", "content_filter"):
        raise UnusableReply("refused to answer")
    if ending in ("length", "max_tokens", "model_context_window_exceeded", "pause_turn", "schema_enforcement_failed"):
        raise UnusableReply("did not finish its answer")
    # Some servers drop what does not fit without a word. Every word takes at least one token.
    counted = (usage.prompt_tokens or sum(filter(None, msgspec.structs.astuple(usage)))) if usage else 0
    if _SMALLEST_CONTEXT <= counted < (words := len(prompt.instructions.split()) + len(prompt.message.split())):
        fault = f"cut the text short: it read {counted:,} tokens of {words:,} words"
        raise UnusableReply(fault, "a shorter text, or a server with a longer context")
