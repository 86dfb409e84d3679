import random
import re
import shlex
import shutil
import subprocess

import pytest

from contractlang.patterns.shell import SimpleCommand, command_pattern, parse_script, suggest_pattern
from contractlang.patterns.shell.programs import PROGRAMS, evident_row
from contractlang.patterns.shell.script import parse_plain
from contractlang.patterns.shell.walker import walk_script
from contractlang.tools.catalogue import BUILT_IN
from contractlang.tools.programs.files import files_read, files_written
from contractlang.tools.programs.kinds import kind_by_arguments, kind_of, role_of, verifies

# A, B and C are scripts, Q is a quoted script, L is one command and N is a number.
NESTINGS = [
    "A && B",
    "A || B",
    "A; B",
    "A | B",
    "A\nB",
    "( A )",
    "{ A; } 2>&1",
    "( ! { A; } )",
    "{ A; } & wait",
    "( time { A; } )",
    'echo "$( A )"',
    "x=$( A )",
    ": ${u:-$( A )}",
    ": $(( $( A ) + 1 ))",
    "cat <( A )",
    "y=(a $( A ))",
    "if A; then B; else C; fi",
    "for i in 1; do A; done",
    "while A; do B; break; done",
    "case a in b) A;; a|c) B;; esac",
    "fN() { A; }; fN",
    "[[ -z $( A ) && a < b ]]",
    "bash -c Q",
    "eval Q",
    "( set -e; A; B )",
    "( set -o pipefail; A | B )",
    "( A || exit 1; B )",
    "( A || exit 0; B )",
    "{ cat <<'EN' 2>&1 | L\nit's $(x\nEN\n}",
    "{ cat <<EN; L\n$( A )\nEN\n}",
    "{ bash <<'EN'\nA\nEN\n}",
    "{ A # it's\n}",
    "A |& B",
    "A &&\n# it's\nB",
    "A; \\\nB",
    "until A; do B; break; done",
    "for ((i = 0; i < 1; i++)); do A; done",
    "for i in $( A ); do B; done",
    "if A; then :; elif B; then C; fi",
    "case $( A ) in $( B )) ;; *) C;; esac",
    "x=$(case a in a) A;; esac)",
    "function fN { A; }; fN",
    "fN() ( A ); export -f fN; bash -c fN",
    "fN() { A; }; while true; do fN; unset -f fN; break; done",
    "( trap Q EXIT )",
    "( trap -- Q EXIT )",
    "eval -- Q",
    '{ x=Q; eval "$x"; }',
    "env a.b=1 bash -euo pipefail -c Q",
    "timeout 9 nice -n 1 bash -c Q",
    "find . -maxdepth 0 -exec bash -c Q ';'",
    "bash <<< Q",
    "bash /dev/fd/0 <<< Q",
    "bash <<< Q 3< /dev/null",
    "command L",
    "x=1 L",
    "2> /dev/null L",
    ": `L`",
    ': "`L`"',
    ": > /dev/null$( A )",
    'cat <<< "$( A )"',
    "y[$( A )0]=1",
    "(( $( A ) + 1 ))",
    "((L) )",
    "x=$((echo '))'); A )",
    "y=(a # it's\n); A; y=(b # it's\n)",
    """: "${u%'"'}"; A; : "${u#'"'}\"""",
    ": a\r#; A",
    "{ cat <<-EN\n\tit's\n\tEN\nA\n}",
    "{ cat <<$'EN'\nEN\nA\n}",
    "{ cat <<\"EN's\"\nEN's\nA\n}",
    "{ cat <<'EN\\x'\nEN\\x\nA\n}",
    "{ cat <<EN\nx\\\nEN\nit's\nEN\\\n\nA\n}",
    "{ cat <<EN\nEN\r\nit's\nEN\nA\n}",
    "{ cat <<EN <<'xN'\n$( A )\nEN\n$(\nxN\nB\n}",
]
SPELLINGS = ["probe"] * 6 + ["'probe'", 'pr"ob"e', "\\probe", "pro\\\nbe", "$'\\x70robe\\0x'", "pro{b..b}e", "{probe,}"]


def build(rng, depth, leaves):
    if depth == 0:
        leaves.append(str(len(leaves)))
        return f"{rng.choice(SPELLINGS)} {leaves[-1]} {rng.choice('001')}"
    number, pieces = str(rng.randrange(10**9)), []
    for character in re.split(r"\b([ABCLQ])\b|(N)", rng.choice(NESTINGS)):
        if character in tuple("ABCLQ"):
            inner = build(rng, 0 if character == "L" else rng.randrange(depth), leaves)
            character = shlex.quote(inner) if character == "Q" else inner
        pieces.append(number if character == "N" else character or "")
    return "".join(pieces)


def test_no_command_is_lost_in_any_nesting():
    rng = random.Random(1)
    for _ in range(1500):
        leaves = []
        script = parse_script(text := build(rng, 5, leaves))
        assert script.doubt is None, text
        assert sorted(c.args[0] for c in script.commands if c.program == "probe") == sorted(leaves), text


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_agrees_with_every_status_that_is_claimed(tmp_path):
    rng = random.Random(2)
    (tmp_path / "probe").write_text('#!/bin/sh\necho "$1" >> ran; exit "$2"\n')
    (tmp_path / "probe").chmod(0o700)
    prelude = 'PATH="$PWD:$PATH"\n'
    claims = 0
    for _ in range(200):
        text = build(rng, 3, [])
        (tmp_path / "ran").write_text("")
        run = subprocess.run(["bash", "-c", prelude + text], cwd=tmp_path, input=b"", capture_output=True, timeout=20)
        ran = (tmp_path / "ran").read_text().split()
        assert set(ran) <= {c.args[0] for c in parse_script(text).commands if c.program == "probe"}, text
        for command in parse_script(text).commands:
            if command.program == "probe" and (claim := command.succeeded(run.returncode == 0)) is not None:
                claims += 1
                assert command.args[0] in ran, text
                assert claim == (command.args[1] == "0"), text
    assert claims > 50


def facts(script):
    fields = ("program", "args", "text", "status", "needs_allow", "folder", "spellings")
    return script.doubt, [
        (
            [getattr(command, field) for field in fields],
            command.context.outputs,
            kind_of(command),
            files_read(command),
            files_written(command, ""),
        )
        for command in script.commands
    ]


def test_the_short_way_agrees_with_the_walker():
    rng = random.Random(3)
    programs = ["cd", "cat", "pytest", "tee", "rm", "uv run", "git", "echo", "export", "'cat'", "curl", "true"]
    words = ["a", "../b", "-f", "'c d'", '"e;f"', "g'|'h", "~/i", "j=k", "''", "env", "é", '"l\\|m"']
    errors = ["", "", "", " 2>&1", " 2>/dev/null "]
    compared = 0
    for _ in range(1500):
        commands = [" ".join([rng.choice(programs), *rng.choices(words, k=rng.randrange(3))]) for _ in range(4)]
        commands = [command + rng.choice(errors) for command in commands]
        text = commands[0] + "".join(rng.choice([" && ", "||", "; ", " | "]) + c for c in commands[: rng.randrange(5)])
        if plain := parse_plain(text):
            compared += 1
            assert facts(plain) == facts(walk_script(text)), text
    assert compared > 1000


def test_a_row_and_a_kind_are_the_same_without_reading_the_arguments():
    rng = random.Random(5)
    words = ["a", "test", "status", "+a", "-C", "-i", "-w", "-n", "--check", "--fix", "--hard", "-delete"]
    for name in [*PROGRAMS, "zork", "./run_tests.sh"] * 5:
        command = SimpleCommand((*name.split(), *rng.choices(words, k=rng.randrange(4))), "", (None, None), "")
        if len(command.spellings) == 1 and not name.startswith(("docker", "podman")):
            assert evident_row(command.family, command.words) in (None, command.arguments.row), command
            assert role_of(command, BUILT_IN) == kind_by_arguments(command.arguments), command
        assert verifies(command, BUILT_IN) == (kind_of(command) in ("test", "check")), command


@pytest.mark.parametrize("script", ["git branch -D.old", "git branch -D$name", "git branch -M=new"])
def test_a_flag_that_stands_for_two_may_have_text_joined_to_it(script):
    assert command_pattern("git branch -f").matches(parse_script(script).commands[0])


def test_nothing_raises_on_noise():
    rng = random.Random(4)
    pieces = [*"'\"`$(){}[]<>|&;\n\\#=*-~\0", *[" "] * 8, "<<", "$(", "a", ",", "-c", "-I", "--", "x=", "{}"]
    pieces += [f" {word} " for word in ("if", "for", "case", "in", "do", "bash", "xargs", "env", "eval", "cp", "curl")]
    for _ in range(4000):
        for command in parse_script("".join(rng.choices(pieces, k=rng.randrange(12)))).commands:
            assert facts(parse_script(command.text))
            assert isinstance(suggest_pattern(command), str)
            assert not command_pattern("cp -r zzz").matches(command)


@pytest.mark.parametrize(
    "text",
    [
        "echo ${ probe; }",
        'echo "$\\\n(probe)"',
        "a[1 + 1]=x probe",
        "echo probe | bash /dev/fd/0",
        ". /dev/fd/0 <<< probe",
        pytest.param("$((" * 30 + "probe" + ") )" * 30, id="doubling parentheses"),
        "x='eval $x $x'; eval $x",
        pytest.param("eval " * 3000 + "probe", id="a chain of evals"),
    ],
)
def test_what_is_not_followed_is_doubted(text):
    assert parse_script(text).doubt


@pytest.mark.parametrize("text", ["su -lc probe", "su me --command=probe", "bash -oc pipefail probe", "$'\\U70'robe"])
def test_rarer_ways_to_run_a_command(text):
    assert "probe" in [command.program for command in parse_script(text).commands]
