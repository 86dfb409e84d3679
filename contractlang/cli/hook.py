"""`contract hook`."""

import os
import shlex
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from contractlang.agents import GUARDED
from contractlang.cli.options import SetParams, settings_from
from contractlang.cli.output import emit
from contractlang.cli.start import tell

commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Guard a live agent, through its hooks.")

Agent = Annotated[Literal[*GUARDED], typer.Argument(metavar="AGENT", help=f"One of {', '.join(GUARDED)}.")]  # type: ignore[valid-type]
Guarding = Annotated[str, typer.Argument(metavar="[FILE]", help="The contract or policy.", show_default=False)]
OnStop = Annotated[
    Literal["change", "handoff", "never"],
    typer.Option("--on-stop", help="Check at a stop after any change, only after a new handoff, or never."),
]


@commands.command()
def install(
    agent: Agent, file: Guarding = "std/recommended", on_stop: OnStop = "change", params: SetParams = None
) -> None:
    """Merge the guard into the agent's settings for this project.

    Without a file it guards by std/recommended, and by the job that you start with `contract start`.
    """
    from contractlang.engine.contracts.loading import load_checks
    from contractlang.engine.contracts.params import bind_params
    from contractlang.engine.jobs.choosing import latest_job
    from contractlang.guard.hosts import settings
    from contractlang.guard.hosts.installation import Installation, switched_off_in
    from contractlang.model.checks import Checkpoint

    import_module("contractlang.guard.hosts.job_turnover")  # Where the guard cannot run, it must not be installed.
    profile, program, given = GUARDED[agent], load_checks(file), settings_from(params).params
    bind_params(program, {}, given, file)
    wanted = Installation(file, on_stop, tuple(f"{name}={value}" for name, value in given.items()))
    written, has_changed = settings.install(profile, program, wanted)
    tell(f"{written}: {file} {'now' if has_changed else 'already'} guards {profile.title}")
    if off := switched_off_in(str(written).removesuffix(profile.settings[0]), profile):
        tell(f"warning: {off}: hooks are switched off, so the guard will not run until you switch them on")
    for check in program.all_checks:
        if isinstance(check.rule, Checkpoint) and not check.rule.reply and not profile.hooks.asks_in_modes:
            when = " when it runs headless" * bool(profile.hooks.asks_at_a_terminal_with)
            cause = (
                f"{profile.title} cannot ask you{when}, so the guard will refuse these calls unless you add `by reply`"
            )
            tell(f"warning: {check.path}:{check.line}: {cause}")
    job = latest_job(None if wanted.names_the_library else file)
    if has_changed and job and not job.ended:
        mine = f"contract amend --mine {shlex.quote(os.path.relpath(written))} --why TEXT"
        tell(f"warning: to the job that was started before, this is a change; mark it as yours with `{mine}`")
    elif job and job.ended and not program.is_policy:
        tell(f"its last job has ended; unless you have edited it since, begin the next with `contract start {file}`")
    if has_changed and profile.hooks.first_step:
        tell(profile.hooks.first_step)


@commands.command()
def uninstall(agent: Agent, file: Annotated[Path | None, typer.Argument(metavar="[FILE]", hidden=True)] = None) -> None:
    """Take the guard out of the agent's settings for this project."""
    from contractlang.guard.hosts import settings

    profile = GUARDED[agent]
    written = settings.uninstall(profile, file.absolute().parent if file else Path.cwd())
    tell(f"{written}: the guard is removed" if written else f"{profile.title} has no guard here")


def _answering(agent: str) -> Callable[[typer.Context], None]:
    def command(context: typer.Context) -> None:
        from contractlang.guard.hosts.hook import answer

        emit(answer(agent, context.args, sys.stdin.buffer.read()))

    return command


for _profile in GUARDED.values():
    commands.command(
        _profile.name,
        help=f"Answer one event on standard input. {_profile.title} runs this.",
        context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    )(_answering(_profile.name))
