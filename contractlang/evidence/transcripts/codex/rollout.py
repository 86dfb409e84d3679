"""Codex CLI rollout files, with their child threads."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from contractlang.evidence.transcripts.builder import Builder
from contractlang.evidence.transcripts.codex.code_mode import UNREAD, CodeMode
from contractlang.evidence.transcripts.codex.results import INJECTED, result_of
from contractlang.evidence.transcripts.codex.spending import Spending
from contractlang.evidence.transcripts.decoding import object_in, text_of
from contractlang.evidence.transcripts.options import Options
from contractlang.evidence.transcripts.source import Source, first_object
from contractlang.model.events import MAIN_AGENT, Call, Message, Transcript

_ACTION_EVENTS = ("exec_command_end", "patch_apply_end", "mcp_tool_call_end")
_ACTION_ITEMS = ("CommandExecution", "FileChange", "McpToolCall")
# These repeat what has a record of its own, or tell how the session is set up.
_NOTES = ("session_meta", "compacted", "world_state", "token_usage_record")
_ECHOES = re.compile(
    r"(?:exec_command|patch_apply|(?:mcp|dynamic)_tool_call|web_search|image_generation|view_image|collab|hook)_"
    r"|item_(?:started|completed)|token_count|guardian_assessment|terminal_interaction|request_user_input|\w+_approval_request"
)
_SELF_ANSWERED = ("web_search_call", "image_generation_call")


def read(source: Source, options: Options) -> Transcript:
    run = _Run(Builder(options), source.path)
    _Thread(run).read(source)
    return run.builder.finish("codex-rollout", {"calls", "messages", "usage", "interventions"})


@dataclass
class _Run:
    builder: Builder
    path: Path | None
    threads: set[Any] = field(default_factory=set)
    spent: set[Any] = field(default_factory=set)
    history: set[Any] = field(default_factory=set)
    """What the threads read so far hold, since a forked child opens with a copy of its parent's records."""

    @cached_property
    def children(self) -> dict[Any, list[tuple[Path, dict[str, Any]]]]:
        """Nearby child files with their metadata, by parent id. A child may start on a later day."""
        if self.path is None:
            return {}
        folder = self.path.absolute().parent
        folders = [folder]
        if re.search(r"/\d{4}/\d\d/\d\d$", folder.as_posix()):
            folders += sorted(day for day in folder.parents[2].glob("[0-9]*/[0-9]*/[0-9]*") if day > folder)
        children: dict[Any, list[tuple[Path, dict[str, Any]]]] = {}
        for path in (path for day in folders for path in sorted(day.glob("*.jsonl*"))):
            meta = first_object(path).get("payload")
            if isinstance(meta, dict) and (parent := _spawn_facts(meta).get("parent_thread_id")):
                children.setdefault(parent, []).append((path, meta))
        return children


class _Thread:
    def __init__(self, run: _Run, parents_texts: Collection[int] = ()) -> None:
        self._run, self._builder = run, run.builder
        self._id: Any = None
        self._own: set[Any] = set()
        self._texts: list[int] = []
        self._texts_forked = 0
        """How many came before the last call that may have started a child."""
        self._parents_texts = parents_texts
        self._calls: dict[Any, Call] = {}
        self._running: dict[str, Call] = {}
        self._spawned: dict[Call, Any] = {}
        """Each call that may have started a child, and the child's id if it is known."""
        self._batch = object()
        self._has_action_events = self._logs_items = False
        self._code_mode, self._spending = CodeMode(run.builder), Spending(run.builder, run.spent)
        # The same message is logged in up to three ways. Each role's lowest rank that occurs is the one kept.
        self._messages: dict[tuple[str, int], list[Message | None]] = {}

    def read(self, source: Source) -> None:
        builder = self._builder
        for record in source.objects():
            builder.at(record.get("timestamp"))
            kind, payload = record.get("type"), record.get("payload")
            if isinstance(payload, dict):
                self._spending.add(record)
            if payload is None:
                # The earliest files have bare items, and no time but the header's.
                self._item(record)
            elif kind == "session_meta" and self._id is None:
                self._meta(payload)
            elif kind == "turn_context":
                builder.in_folder(payload.get("cwd"))
            elif kind == "response_item":
                self._item(payload)
            elif kind == "event_msg":
                self._event(payload)
            elif kind not in _NOTES:
                builder.unclaimed(record)
        self._finish()

    def _finish(self) -> None:
        builder = self._builder
        for key in [key for key, is_answered in self._code_mode.scripts.items() if not is_answered]:
            self._end_script(key, "")
        if self._code_mode.scripts and not self._logs_items:
            builder.gap(UNREAD)
        for (role, rank), messages in self._messages.items():
            if any((role, better) in self._messages for better in range(rank)):
                for message in messages:
                    builder.drop(message)
        if self._has_action_events and not (self._calls or self._code_mode.scripts):
            builder.gap("it reports actions without the calls that made them")
        self._run.history |= self._own
        if self._spawned:
            self._read_children()

    def _meta(self, meta: dict[str, Any]) -> None:
        self._id, self._logs_items = meta.get("id"), meta.get("history_mode") == "paginated"
        self._run.threads.add(self._id)
        self._builder.in_folder(meta.get("cwd"))
        if self._builder.agent == MAIN_AGENT and isinstance(meta.get("source"), dict) and "subagent" in meta["source"]:
            self._builder.agent = _role(meta, None)

    def _item(self, item: dict[str, Any]) -> None:
        kind = item.get("type") or ""
        if kind == "message":
            self._message_item(item)
        elif kind.endswith("_call"):
            self._call(kind, item)
        elif kind.endswith("_output"):
            self._batch = object()
            if item.get("call_id") in self._code_mode.scripts:
                self._end_script(item["call_id"], text_of(item.get("output")))
            elif ("call", item.get("call_id")) not in self._run.history:
                self._result(item)
        else:
            self._builder.unclaimed(item)

    def _message_item(self, item: dict[str, Any]) -> None:
        content = item.get("content")
        if item.get("role") == "assistant":
            self._message("agent", 0, text_of(content))
        elif item.get("role") == "user":
            texts = [text_of(part) for part in content] if isinstance(content, list) else [text_of(content)]
            for text in texts:
                if text.startswith("<user_shell_command>") and self._builder.agent == MAIN_AGENT:
                    self._builder.takeover(text.partition("<command>")[2].partition("</command>")[0].strip())
                elif text.startswith("<environment_context>") and self._builder.cwd is None:
                    self._builder.in_folder(text.partition("<cwd>")[2].partition("</cwd>")[0])
            if typed := [text for text in texts if not INJECTED.match(text)]:
                self._message("user", 2, "\n".join(typed))

    def _message(self, role: str, rank: int, text: str) -> None:
        if role == "user" and not INJECTED.match(text):
            self._messages.setdefault((role, rank), []).append(self._builder.person_says(text))
        elif role == "agent" and self._is_own_text(text):
            self._messages.setdefault((role, rank), []).append(self._builder.agent_says(text))

    def _call(self, kind: str, item: dict[str, Any]) -> None:
        key = item.get("call_id") or item.get("id")
        if key and not self._is_own(("call", key)):
            return
        name = item.get("name") if kind in ("function_call", "custom_tool_call") else kind.removesuffix("_call")
        if str(item.get("namespace")).startswith("mcp__"):
            name = f"{item['namespace'].removesuffix('__')}__{name}"
        if name in ("spawn_agent", "exec"):
            self._texts_forked = len(self._texts)
        if kind == "custom_tool_call" and name == "exec":
            self._code_mode.begin(key, text_of(item.get("input")))
            return
        if kind == "custom_tool_call":
            args: Any = object_in(item.get("input")) or {"input": item.get("input")}
        else:
            args = item.get("arguments", item.get("action"))
        is_answered = kind in _SELF_ANSWERED
        call = self._calls[key] = self._builder.call(key, name, args, batch=None if is_answered else self._batch)
        if is_answered and item.get("status", "completed") in ("completed", "failed"):
            self._builder.answer(call, None, failed=item.get("status") == "failed")
        if call.tool == "spawn_agent":
            self._spawned[call] = None
        elif kind == "custom_tool_call" and name == "js_repl":
            self._builder.gap(UNREAD)

    def _end_script(self, key: Any, output: str) -> None:
        calls = self._code_mode.end(key, output)
        self._spawned |= {call: None for call in calls if call.ran and call.tool.endswith("spawn_agent")}

    def _result(self, item: dict[str, Any]) -> None:
        builder = self._builder
        if (call := builder.take(item.get("call_id"))) is None:
            return
        result = result_of(call, item.get("output", item.get("tools")))
        if result.refuser:
            builder.deny(call, result.output, by=result.refuser)
        else:
            # An event may already have told how the call ended.
            told = call.recorded_status == "failed" if call.recorded_status != "unanswered" else None
            failed = result.failed if result.failed is not None or result.exit is not None else told
            builder.answer(call, result.output, failed=failed, exit=call.exit if result.exit is None else result.exit)
        if call.tool == "write_stdin" and isinstance(call.args, dict):
            self._continue(str(call.args.get("session_id")), result.output, result.exit)
        elif result.running:
            self._running[result.running] = call
        if call in self._spawned:
            if result.failed or result.refuser:
                del self._spawned[call]
            else:
                self._spawned[call] = (object_in(result.output) or {}).get("agent_id")

    def _continue(self, session: str, output: str, exit: int | None) -> None:
        """A later poll carries the rest of a long command's output, and its exit code."""
        if started := self._running.get(session):
            whole = started.output + output if isinstance(started.output, str) else None
            self._builder.answer(started, whole, exit=started.exit if exit is None else exit)
            if exit is not None:
                del self._running[session]

    def _event(self, event: dict[str, Any]) -> None:
        kind = event.get("type")
        item = event.get("item") or {} if kind == "item_completed" else {}
        self._logs_items |= bool(item)
        if kind == "user_message" and event.get("kind") in (None, "plain"):
            self._message("user", 0, text_of(event.get("message")))
        elif kind == "agent_message":
            self._message("agent", 1, text_of(event.get("message")))
        elif item.get("type") in ("UserMessage", "AgentMessage"):
            text = "\n".join(part["text"] for part in item.get("content") or () if "text" in part)
            self._message(*(("user", 1) if item["type"] == "UserMessage" else ("agent", 2)), text)
        elif kind == "turn_aborted" and event.get("reason") == "interrupted":
            self._batch = object()
            self._builder.interrupt()
        elif kind in _ACTION_EVENTS:
            self._ended(event.get("call_id"), event)
        elif item.get("type") in _ACTION_ITEMS:
            self._ended(item.get("id"), item)
        elif not _ECHOES.match(str(kind)):
            self._builder.unclaimed(event)

    def _ended(self, key: Any, facts: dict[str, Any]) -> None:
        """These events add how a call ended. They are all that is logged of one that a script made."""
        is_by_person = str(facts.get("source")).lower().replace("_", "") == "usershell"
        self._has_action_events |= not is_by_person and ("call", key) not in self._run.history
        call, outcome = self._calls.get(key), facts.get("result")
        output = call.output if call and isinstance(call.output, str) else None
        is_nested = self._code_mode.scripts and facts["type"] in _ACTION_ITEMS and not is_by_person
        if call is None and is_nested and self._is_own(("call", key)):
            call = self._calls[key] = self._code_mode.reported(facts)
            printed = facts.get("aggregated_output", facts.get("stdout"))
            output = text_of(outcome.get("content") if isinstance(outcome, dict) else printed)
            if facts.get("status") == "declined":
                self._builder.deny(call, output, by="person")
            elif facts.get("status") in ("completed", "failed"):
                self._builder.answer(call, output, failed=facts["status"] == "failed")
        if call is None or not call.ran or facts.get("status") == "declined":
            return
        if type(code := facts.get("exit_code")) is int:
            self._builder.answer(call, output, exit=code)
        elif isinstance(facts.get("success"), bool):
            self._builder.answer(call, output, failed=not facts["success"], exit=call.exit)
        elif isinstance(outcome, dict) and facts.get("status") != "failed":
            self._builder.answer(
                call, output, failed="Err" in outcome or bool(outcome.get("Ok", outcome).get("isError"))
            )

    def _is_own(self, key: tuple[str, Any]) -> bool:
        self._own.add(key)
        if key not in self._run.history:
            self._parents_texts = ()
        return key not in self._run.history

    def _is_own_text(self, text: str) -> bool:
        """The copy ends where the child first says or does something new. From then on, it may say the same words."""
        self._texts.append(hash(text))
        if hash(text) not in self._parents_texts:
            self._parents_texts = ()
        return not self._parents_texts

    def _read_children(self) -> None:
        for path, meta in self._run.children.get(self._id, ()):
            if meta.get("id") in self._run.threads:
                continue
            launches = [call for call, child in self._spawned.items() if child == meta.get("id")]
            launch = next(iter(launches or [call for call, child in self._spawned.items() if child is None]), None)
            if launch:
                del self._spawned[launch]
            source = Source.at(path)
            with self._builder.subagent(_role(meta, launch), meta.get("id"), launch, source):
                _Thread(self._run, set(self._texts[: self._texts_forked])).read(source)
        for call, child in self._spawned.items():
            name = f"child thread `{child}`" if child else "a child thread"
            self._builder.gap(f"the file of {name} is missing", about=call)


def _spawn_facts(meta: dict[str, Any]) -> dict[str, Any]:
    facts: Any = meta
    for key in ("source", "subagent", "thread_spawn"):
        facts = facts.get(key) if isinstance(facts, dict) else None
    return facts if isinstance(facts, dict) else {}


def _role(meta: dict[str, Any], launch: Call | None) -> str:
    asked = launch.args.get("agent_type") if launch and isinstance(launch.args, dict) else None
    return str(meta.get("agent_role") or _spawn_facts(meta).get("agent_role") or asked or "default")
