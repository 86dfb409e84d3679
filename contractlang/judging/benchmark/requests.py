"""A benchmark's requests. Every reply is kept, so that a second start pays only for what is missing."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from contractlang.judging.batches import ask_all
from contractlang.judging.chat import SpentReply
from contractlang.judging.journal import FORMAT, Line, append_line, read_lines
from contractlang.judging.outages import Outage, Outages
from contractlang.judging.prompts import Prompt, digest_of
from contractlang.judging.settings import Endpoint
from contractlang.model.errors import ContractError
from contractlang.model.values import Unknown
from contractlang.patterns.secrets import mask_secrets

REPLIES_FILE = "replies.jsonl"


class Progress(Protocol):
    def say(self, text: str) -> None: ...

    def begin(self, step: str, requests: int, stored: int) -> None: ...

    def advance(self) -> None: ...


class _Reply(Line, omit_defaults=True):
    request: str
    """The digest of model and prompt."""
    reply: str
    fault: str | None = None
    """Why there is no reply to use, although the model answered."""

    @property
    def value(self) -> str | Unknown:
        return self.reply if self.fault is None else Unknown(self.fault)


class Requests:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self.progress = progress
        self._path = folder / REPLIES_FILE
        self._replies = {line.request: line.value for line in read_lines(self._path, _Reply)}

    def prepare(self) -> None:
        """A folder that cannot be written must show before anything is paid for."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch()

    def stored(self, endpoint: Endpoint, prompts: Sequence[Prompt]) -> list[str | Unknown | None]:
        return [self._replies.get(_key(endpoint, prompt)) for prompt in prompts]

    def ask(self, step: str, endpoint: Endpoint, prompts: Sequence[Prompt]) -> list[str | Unknown]:
        """A reply for each prompt. Equal prompts are sent once."""
        keys = [_key(endpoint, prompt) for prompt in prompts]
        missing = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in self._replies}
        failures: dict[str, Unknown] = {}

        def receive(key: str, reply: str | Unknown) -> None:
            if isinstance(reply, str):
                self._keep(_Reply(FORMAT, key, mask_secrets(reply)))
            elif isinstance(reply, SpentReply):
                self._keep(_Reply(FORMAT, key, "", reply.reason))
            else:
                failures[key] = reply
            self.progress.advance()

        self.progress.begin(step, len(missing), len(set(keys)) - len(missing))
        ask_all(endpoint, missing, receive, Outages())
        return [failures[key] if key in failures else self._replies[key] for key in keys]

    def ask_or_stop(self, step: str, endpoint: Endpoint, prompts: Sequence[Prompt]) -> list[str | Unknown]:
        """For a step that the next builds on, whose results must not depend on when a server was down."""
        replies = self.ask(step, endpoint, prompts)
        if outages := Counter(reply.reason for reply in replies if isinstance(reply, Outage)):
            reason = f"{step}: {outages.total():,} of {len(replies):,} requests failed: {outages.most_common(1)[0][0]}"
            raise ContractError(reason, help="repeat the command to go on; the replies so far are kept")
        return replies

    def _keep(self, line: _Reply) -> None:
        self._replies[line.request] = line.value
        append_line(self._path, line)


def _key(endpoint: Endpoint, prompt: Prompt) -> str:
    # One name, such as `default`, can be another system on another server. A judge is known by its name alone.
    return digest_of(endpoint.model, endpoint.host if endpoint.role == "system" else None, *prompt)
