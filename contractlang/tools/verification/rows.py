"""What test runners, fixers and git print, and how a runner is told which tests to run.

Each regex is sought in output that has lost its colours, its indentation and each line's `PREFIX`.
Of a tuple of them, any one will do.
"""

from typing import NamedTuple


class Summary(NamedTuple):
    language: str
    passed: str
    failed: str
    alarm: str = ""
    """Where a pass and a failure are told in different lines: a failure's lines, one of which a filter must keep."""
    only_for: str = ""
    """It does not say that tests ran, so it counts only for these programs' test tasks."""
    in_parts: bool = False
    """Each project has its own, and no last line tells of them all."""
    is_open_ended: bool = False
    """No line marks the end of a run that passed, so one that was stopped looks the same."""
    heading: str = ""
    """A line above the pass, which alone tells of a file of tests that did not load."""


class Runner(NamedTuple):
    language: str = ""
    """Empty for what runs the tests of any."""
    filters: str = ""
    """Options whose value picks tests by name, and `*` if operands do."""
    narrows: str = ""
    """Other options that leave tests out."""
    widens: str = ""
    """Options without which some tests do not run."""
    recurses_with: str = ""
    """It leaves out the folders below a target that does not end in this."""
    prebuilt: str = ""
    """With this option it tests the last build, and not the code."""


_N = r"[1-9]\d*"
_PYTEST = r"^(?!\d+ errors?$)(=+[a-z :]+)?(\d+ \w+, )*" + _N + r" ({})(, \d+ [a-z ]+)*(,? in [\d.]+ ?s.*| =+)?$"
_WORKSPACE_RUNNERS = "turbo nx lerna npm pnpm yarn bun"

# These match from the start of a line. They are also joined into one regex, so a group that is referred to has a name.
SUMMARIES = {
    "pytest": Summary("python", _PYTEST.format("passed"), _PYTEST.format("failed|errors?") + r"|^FAILED \S+::"),
    "unittest": Summary("python", rf"^Ran (?P<ran>{_N}) tests? in .*\n+OK\b(?! \(skipped=(?P=ran)\))",
        r"^FAILED \(\w[a-z ]+=", "FAILED (errors=1)"),
    "go": Summary("go", r"^ok\s+\S+\s+([\d.]+s|\(cached\))(?!.*no tests to run)|^--- PASS: .*\n+PASS$",
        r"^FAIL($|\s+\S+\s+([\d.]+s|\[))|^--- FAIL: ", "FAIL\tshop/cart\t0.1s", is_open_ended=True),
    "gotestsum": Summary("go", rf"^DONE {_N} tests(, \d+ skipped)? in", r"^DONE \d+ tests.* \d+ (failure|error)"),
    "cargo": Summary("rust", rf"^test result: ok\. {_N} passed",
        r"^test result: FAILED|^error: ((doc)?test (run )?|\d+ targets? )failed",
        "test result: FAILED. 1 passed; 1 failed", is_open_ended=True),
    "nextest": Summary("rust", rf"^Summary \[.*\] \d+ tests? run: {_N} passed", rf"^Summary \[.*\] .* {_N} failed"),
    "bun": Summary("javascript", rf"^{_N} pass\n(\d+ \w+\n){{,3}}0 fail$|"
        rf"(?<!pass\n)(?<!skip\n)(?<!todo\n)^0 fail\n(.*\n){{,2}}Ran {_N} test",
        rf"^{_N} fail$"),
    "jest": Summary("javascript", rf"^Tests: +(\d+ \w+, )*{_N} passed",
        rf"^(Tests|Test Suites): +(\d+ \w+, )*{_N} failed|^FAIL +\S+\.(test|spec)\.[cm]?[jt]sx?\b",
        "Test Suites: 1 failed, 1 total\nFAIL src/cart.test.js", heading="^Test Suites: "),
    "vitest": Summary("javascript", rf"^Tests +{_N} passed", rf"^(Tests|Test Files) +{_N} failed|^Errors +{_N} error",
        " Test Files  1 failed (1)\n FAIL  src/cart.test.js", heading="^Test Files "),
    "mocha": Summary("javascript", rf"^{_N} passing( \(\w+\))?$", rf"^{_N} failing$", "  1 failing"),
    "node": Summary("javascript", rf"^\S pass {_N}\n\S fail 0", rf"^\S (fail|cancelled) {_N}"),
    "deno": Summary("javascript", rf"^ok \| {_N} passed", r"^FAILED \| \d+ passed"),
    "playwright": Summary("javascript", rf"^{_N} passed \([\d.]+m?[sm]\)$", rf"^{_N} failed$", "  1 failed"),
    "rspec, minitest, ExUnit and bats": Summary("",
        rf"^(\d+ \w+, )?{_N} (examples?|runs|tests?), (\d+ assertions, )?0 failures",
        rf"^(\d+ \w+, )?\d+ (examples?|runs|tests?), (\d+ \w+, )*{_N} (failure|error)"),
    "phpunit": Summary("php", rf"^OK \({_N} tests?, |^OK, but .*\nTests: {_N}, ", r"^(FAILURES|ERRORS)!$"),
    "pest": Summary("php", rf"^Tests: +(\d+ \w+, )*{_N} passed \(\d+ assert", r"^Tests: .* failed.* \(\d+ assert"),
    "maven": Summary("java", rf"^Tests run: {_N}, Failures: 0, Errors: 0, Skipped: \d+$",
        rf"^Tests run: \d+,.* (Failures|Errors): {_N}", "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0"),
    "dotnet": Summary("dotnet", rf"^Passed! +- Failed: +0, Passed: +{_N}|^Test Run Successful\.$",
        r"^Failed! +- Failed:|^Test Run Failed\.", "Failed!  - Failed:     1, Passed:     1", in_parts=True),
    "dotnet's total": Summary("dotnet", rf"^Test summary: total: \d+, failed: 0, succeeded: {_N}",
        rf"^Test summary: total: \d+, failed: {_N}"),
    "swift": Summary("swift", rf"^Executed {_N} tests?, with 0 failures", rf"^Executed \d+ tests?, with {_N} failure"),
    "ctest": Summary("", r"^100% tests passed, 0 tests failed", rf"^\d+% tests passed, {_N} tests failed"),
    "gradle": Summary("java", r"^BUILD SUCCESSFUL in ", r"^BUILD FAILED in ", only_for="gradle"),
    "maven's build": Summary("java", r"^BUILD SUCCESS$", r"^BUILD FAILURE$", only_for="mvn"),
    "tox": Summary("python", r"^congratulations :\)", r"^evaluation failed :\(", only_for="tox"),
    "turbo": Summary("", rf"^Tasks: +(?P<all>{_N}) successful, (?P=all) total",
        r"^Tasks: +(?P<some>\d+) successful, (?!(?P=some) total)", only_for=_WORKSPACE_RUNNERS),
    "nx": Summary("", r"^(> +)?NX +Successfully ran targets? .*\btest", r"^(> +)?NX +R(an|unning) target.* failed",
        only_for=_WORKSPACE_RUNNERS),
}  # fmt: skip

_PROJECTS = "--shard -F --filter -w --workspace --scope --affected --since --projects --project --exclude"
_RUNNERS = {
    "pytest": Runner("python", "-k", "-m --lf --last-failed --deselect --ignore --ignore-glob --testmon"),
    "unittest django django-admin manage.py python": Runner("python", "-k", "--tag --exclude-tag -p"),
    "tox nox hatch pdm poe nose2 nosetests": Runner("python", "-k", "-m --lf"),
    "go gotestsum": Runner("go", "-run", "-skip -short", "-tags", recurses_with="..."),
    "cargo": Runner("rust", "*", "-p --package --lib --test --tests --bin --bins --doc --skip --exclude -E --ignored "
        "--manifest-path --no-default-features", "--workspace --all --features --all-features --include-ignored"),
    "jest vitest mocha playwright node deno npm pnpm yarn bun turbo lerna": Runner("javascript",
        "-t --testNamePattern --test-name-pattern -g --grep -f --fgrep",
        "--testPathPattern --testPathPatterns --testPathIgnorePatterns -o --onlyChanged --changed --changedSince "
        f"--onlyFailures --last-failed --selectProjects {_PROJECTS}"),
    "nx": Runner("", "--testNamePattern", f"-p affected --testFile --testPathPattern {_PROJECTS}"),
    "rspec rails rake": Runner("ruby", "-e --example -n --name", "-t --tag --only-failures --next-failure"),
    "phpunit pest composer artisan sail": Runner("php", "--filter", "--testsuite --group --exclude-group --dirty"),
    "mvn gradle": Runner("java", "--tests -Dtest", "-pl --projects -rf -p -f -Dgroups -DexcludedGroups -DskipITs"),
    "dotnet": Runner("dotnet", "--filter", "-f --framework", prebuilt="--no-build"),
    "swift": Runner("swift", "--filter", "--skip", prebuilt="--skip-build"),
    "mix": Runner("", "", "--failed --stale --only --exclude"),
    "ctest": Runner("", "-R", "-E -L"),
}  # fmt: skip
RUNNERS = {program: row for programs, row in _RUNNERS.items() for program in programs.split()}
IN_EVERY_PACKAGE = {"pnpm": "-r --recursive", "npm": "--workspaces -ws --ws", "yarn": "workspaces"}
"""Without one of these words, a package manager runs the task of one package."""
ANY_RUNNER = Runner("", "-k --filter --grep -run", "-m --lf --quick --fast --unit --only")
"""A task or a script often hands its options on."""
SWITCH = (
    r"-[qvxs]+|--no-?\w[\w-]*|--(run|silent|quiet|verbose|ci|coverage|bail|failfast|keepdb|runInBand|forceExit"
    r"|release|locked|offline|all|all-features|all-targets|exact)"
)
"""Options that take no value, so that the next word picks tests."""
SETTINGS = "--cov --config --config-file --configuration --reporter --outputFile --settings --logger -coverprofile"
"""Options whose value picks no tests, though it may look like a file of them."""
PICKING_VARIABLE = r"\b(?:PYTEST_ADDOPTS|TESTS?|TESTOPTS|SPEC|FILTER|PATTERN|ARGS|PKGS?)=\S+"

PREFIX = r"(\[[\w:@/. -]+\]( +\|)?(?! ERROR task)|\S+ test\S*:|\S+:test\S*:|\S+[-_]\d+ +\|)(?= |$)"
"""What task runners and containers put before each line: `[test]`, `web test:`, `web:test:`, `app-1 |`."""

TASK_FAILED = (
    '^error: script "test', r"ELIFECYCLE\W+Test failed", "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL", r"^Failed: +\S+#test",
    r"^\[test\S*\] ERROR task failed", r"^make.*\*\*\* \[.*test", "^npm (ERR!|error) .*[Tt]est.* failed",
    r"^error: Recipe `test\S*` failed", r"^nox > (\* |Session )test\S*:? failed", "^Test Run Aborted",
    "^error Command failed with exit code",
)  # fmt: skip
CUT_SHORT = ("^!+ KeyboardInterrupt", rf"^running {_N} tests?(\ntest (?!result).*)*\Z")
NOT_STARTED = (
    "command not found", ": not found$", r"^\S*python[\d.]*: (No module named|can't open)", "Failed to spawn",
    r"^\S+: .*(No such file or directory|Permission denied)$", "Missing script", "Script not found",
    "No rule to make target", "[Nn]o tasks? .*found", "([Uu]nknown|unrecognized|unexpected) (sub)?(command|option|arg)",
    "flag provided but not defined", "directory not found", "^ERROR: not found:", "^go: (?!downloading)",
)  # fmt: skip
NO_TESTS = (
    "no tests ran", "^Ran 0 tests", "no tests to run", r"\[no test files\]", "^No tests? (files )?found",
    "^running 0 tests", "^0 passing", "collected 0 items", r"^=* ?\d+ (skipped|deselected)(, \d+ \w+)* in ",
    r"^OK \(skipped=", r"^test result: ok\. 0 passed", r"^\S pass 0$", "^0 pass$", r"^Tests:? +\d+ (skipped|todo)",
    r"^0 (examples|runs|tests), ", "^No tests? (to run|executed|matches|is available|were found)", "^Executed 0 tests",
    "^Tests are skipped", "^Tests run: 0,", r"^> Task \S*:test (NO-SOURCE|SKIPPED)", "^There are no tests to run",
    "No tasks were (executed|run)", "^No projects matched", r"^make.*: (Nothing to be done for .test|.test. is up to)",
    "^[Nn]o tests( yet| specified| configured)?$",
)  # fmt: skip
A_TASK_TESTED = r"^> Task \S*:\w*[Tt]est( UP-TO-DATE| FROM-CACHE)?$"
"""One project may have no tests, while another ran its own."""
NOT_BUILT = (
    r"\[(build|setup) failed\]", "^error: could not compile", "errors? during collection", "COMPILATION ERROR",
    "^ImportError while loading", r": error CS\d+: ",
)  # fmt: skip
A_TEST_FAILED = ("^--- FAIL: ", r"^FAILED \S+::")

COMPLAINT = (
    r"\b(error|ERROR|Error)(\[|:| TS| task)", rf"\b{_N} (errors?|issues?|problems?|warnings?|offenses?)\b",
    r"^\S+:\d+:",
    "[Ff]ailed", "FAILED", "[Ww]ould reformat", "ELIFECYCLE", r"\*\*\* ", "command not found",
)  # fmt: skip
"""A linter or a compiler that found nothing prints none of these."""
A_CHECK_RAN = r"(?i)\b(lint\w*|type-?check|tsc|ruff|mypy|biome|eslint|clippy|vet|prettier)\b"
CHECK_SORTS = {
    "lint": r"lint|\b(ruff|flake8|biome|clippy|vet|rubocop|staticcheck|shellcheck)\b",
    "types": r"type.?check|\b(types|tsc|mypy|pyright|ty)\b",
    "build": r"\bbuild|\bcompil",
    "format": r"fmt\b|\bformat|\b(prettier|black|isort|gofumpt)\b",
}
"""By the words of a command or of a claim. A check of no sort, such as `make ci`, may run any."""
A_HOOK_TESTED = r"(?i)\btests?\b.*\bpassed"
LOOKS_AT_CI = ("gh pr checks", "gh pr view", "gh pr status", "gh run", "gh api", "glab ci", "glab mr view")

REWRITES = (
    "npm update", "npm audit fix", "npm pkg set", "pnpm update", "pnpm up", "yarn upgrade", "yarn up", "bun update",
    "cargo update", "poetry update", "bundle update", "composer require", "composer remove", "composer update",
    "dotnet add", "dotnet remove", "go mod edit", "rails generate", "rails g", "manage.py makemigrations", "rector",
    "pyupgrade", "sd",
)  # fmt: skip
"""Like fixers, these change files that are not listed."""
MAY_REWRITE = ("go mod tidy", "uv lock", "poetry lock")
SOMETHING_FIXED = (f"[Ff]ixed {_N}", rf"\b{_N} (\w+ )?(fixed|corrected)")
NOTHING_FIXED = (
    "No fixes applied", r"\b0 (files? )?fixed", "[Ff]ixed 0 ", "^All checks passed", "^0 issues",
    "no offenses detected", "[Nn]othing to (fix|modify)", "^No changes detected",
)  # fmt: skip
SOMETHING_MERGED = ("^Fast-forward", "^Merge made", "^Successfully rebased", "^CONFLICT", "^Auto-merging")
NOTHING_MERGED = (
    "^Already up.to.date", r"^Current branch \S+ is up to date", "^fatal: ", "^error: cannot (pull|rebase)",
    "^There is no tracking",
)  # fmt: skip
