import pytest

from contractlang.patterns.shell import command_pattern, parse_script, suggest_pattern

FORCE = "git push --force"
CASES = {
    True: [
        (FORCE, "git -C ../app push origin main -f"),
        (FORCE, "GIT_TRACE=1 /usr/bin/git 'push' --fo\"rce\""),
        (FORCE, "F=--force; git push $F"),
        (FORCE, "git push {origin,--force}"),
        (FORCE, "git push $'\\x2df'"),
        (FORCE, 'go() { git push "$1"; }; go -f'),
        (FORCE, "uv run bash -c 'git push -f'"),
        (FORCE, "env -S 'git push -f'"),
        (FORCE, "cat <<EOF\n$(git push -f)\nEOF"),
        (FORCE, "cat <<A <<B; git push -f\na\nA\nb\nB"),
        (FORCE, "git push -f\necho 'unclosed"),
        ("git commit --no-verify", "timeout 30 env A=b git commit -nm quick"),
        ("git branch -D", "git branch --delete --force old"),
        ("rm -rf", "sudo -u app rm --recursive --force build"),
        ("rm -rf", "ls | xargs -n1 rm -r -f"),
        ("rm -rf", "find . -exec sh -c 'rm -rf {}' \\;"),
        ("sudo rm -rf", "sudo /bin/rm -fr x"),
        ("xargs", "ls | xargs rm"),
        ("python fix.py", "python3 ./fix.py"),
        ("bash", "bash -c ls"),
        ("pytest", "uv run --with x python3.12 -m pytest"),
        ("uv run pytest", "uv run pytest -q"),
        ("python -m pytest", "python3 -m pytest"),
        ("npm run test*", "npm --prefix web run test:unit"),
        ("kubectl apply --dry-run=server", "kubectl -n prod apply --dry-run=server"),
        ("curl -X POST", "curl --request POST a.test"),
        ("deploy --env prod", "deploy --env=prod"),
    ],
    False: [
        (FORCE, "git push --force-with-lease"),
        (FORCE, "echo git push --force"),
        (FORCE, "cat <<'EOF'\n$(git push -f)\nEOF"),
        (FORCE, 'git push origin "feature/$NAME"'),
        (FORCE, "git push origin $(git branch --show-current)"),
        ("git commit --no-verify", 'git commit -m "$MSG"'),
        ("git commit --no-verify", "git commit -m --no-verify"),
        ("git commit --no-verify", "git commit -m \"$(cat <<'EOF'\nit's (not) -n\nEOF\n)\""),
        ("git push", "git status $X"),
        ("git status", "git -c core.pager=status push"),
        ("git clean", "git log --grep clean"),
        ("rm -rf", 'for f in a b; do rm -f "$f"; done'),
        ("rm -rf", 'd=$(mktemp -d); rm -r "$d"'),
        ("rm -rf", "rm -f -- -r"),
        ("rm", "command -v rm"),
        ("git checkout ./*", "git checkout feature/x"),
        ("xargs rm", "rm x"),
        ("kubectl apply --dry-run=server", "kubectl apply --dry-run=client"),
    ],
    None: [
        (FORCE, "$TOOL push --force"),
        (FORCE, "git push $FLAGS"),
        (FORCE, "F=x; test -e a && F=-f; git push $F"),
        (FORCE, "F=x; while a; do git push $F; F=-f; done"),
        (FORCE, "echo -f | xargs git push"),
        (FORCE, "git -c alias.p='push -f' p"),
        ("tool deploy", "tool --region eu deploy"),
    ],
}


@pytest.mark.parametrize(("pattern", "script", "expected"), [(*case, key) for key in CASES for case in CASES[key]])
def test_matches(pattern, script, expected):
    results = {command_pattern(pattern).matches(command) for command in parse_script(script).commands}
    assert (True if True in results else None if None in results else False) is expected


@pytest.mark.parametrize(
    ("pattern", "script", "expected"),
    [
        ("xargs", "xargs rm", False),
        ("bash", "bash -c 'rm x'", False),
        ("sudo", "sudo rm x", False),
        ("xargs rm", "xargs rm", True),
        ("sudo apt install", "sudo apt install jq", True),
        ("pytest", "bash -c 'timeout 5 uv run pytest'", True),
        ("pytest", "sudo pytest", False),
    ],
)
def test_allowing_a_wrapper_does_not_allow_what_it_runs(pattern, script, expected):
    assert all(map(command_pattern(pattern).permits, parse_script(script).commands)) is expected


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [("git", "git push"), ("rm -r", "rm --recursive -f"), ("npm run t*", "npm run test*"), ("pytest", "uv run pytest")],
)
def test_covers_holds_one_way(wide, narrow):
    assert command_pattern(wide).covers(command_pattern(narrow))
    assert not command_pattern(narrow).covers(command_pattern(wide))


@pytest.mark.parametrize("text", ["", " ", "a | b", "a&&b", "a > b", "a $(b)", "a 'b", "a\nb"])
def test_a_pattern_is_one_command(text):
    with pytest.raises(ValueError, match="command pattern"):
        command_pattern(text)


@pytest.mark.parametrize(
    ("script", "pattern"),
    [("git -C a stash pop", "git stash"), ("npm run deploy -- x", "npm run deploy"), ("curl -s a.test", "curl")],
)
def test_the_suggested_pattern_permits_its_command(script, pattern):
    (command,) = parse_script(script).commands
    assert suggest_pattern(command) == pattern
    assert command_pattern(pattern).permits(command)
