"""What is known of a tool by its name."""

from typing import Any, Literal

from contractlang.model.tuples import NamedTuple

CallKind = Literal["read", "search", "edit", "shell", "web", "delegate", "plan", "ask", "other"]

COMMAND_KINDS = ("test", "check", "read", "write", "network", "wrapper", "other")
PORTABLE_ARGUMENTS = {"shell": "command", "read": "path", "search": "path", "edit": "path", "web": "url"}


class Tool(NamedTuple):
    kind: CallKind
    only_with: str = ""
    """Any application might have a tool of this name, so it counts only with one of these arguments."""
    manner: str = ""
    """An edit tool "deletes", or "views" too on that `command`. A search tool "reads" what files hold.

    A shell tool "watches" what an earlier call started, "types" into it, or runs "powershell".
    A plan tool "adds" one item.
    """


class Declaration(NamedTuple):
    """An entry of `tools { }`, for one name."""

    subject: str
    """Either "tool" or "command"."""
    name: str
    kind: str
    argument: str = ""
    """Holds the tool's script, path or address."""

    def __str__(self) -> str:
        argument = self.argument if self.argument.isidentifier() else f'"{self.argument}"'
        return f'{self.subject} "{self.name}" is {self.kind}' + f"({argument})" * bool(self.argument)


def tool_rows(kind: CallKind, names: str, **traits: Any) -> dict[str, Tool]:
    return dict.fromkeys(names.split(), Tool(kind, **traits))
