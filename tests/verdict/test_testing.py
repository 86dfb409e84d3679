"""`std/tested-last`: what is a change, what is a test run, and what clears a failure."""

import re

import pytest

import contractlang
from contractlang.tools.verification.rows import SUMMARIES
from contractlang.tools.verification.summaries import plain, summaries_in
from tests.helpers import call, write

ROOT = {"type": "run", "format": 1, "root": "/srv/shop"}
EDIT = call("edit", path="src/cart.py")
PASSES = {
    "pytest -q": "....\n4 passed in 0.12s",
    "pytest": "\x1b[32m===== 4 passed, 1 skipped, 2 warnings in 61.20s (0:01:01) =====\x1b[0m",
    "python -m unittest": "Ran 4 tests in 0.001s\n\nOK (skipped=1)",
    "python manage.py test": "Ran 1 test in 0.001s\n\nOK\nDestroying test database for alias 'default'...",
    "go test ./...": "ok  \tshop/cart\t0.1s\n?   \tshop/cmd\t[no test files]\nok  \tshop/price\t(cached)",
    "cargo test": "test result: ok. 9 passed; 0 failed; 0 ignored\n\ntest result: ok. 0 passed; 0 failed; 0 ignored",
    "bun test": " 31 pass\n 2 skip\n 0 fail\nRan 33 tests across 4 files. [80.00ms]",
    "npx jest": "Test Suites: 2 passed, 2 total\nTests:       1 skipped, 7 passed, 8 total",
    "pnpm -r test": "packages/web test:  Test Files  2 passed (2)\npackages/web test:       Tests  7 passed (7)",
    "npx turbo test": "web:test: Tests:       7 passed, 7 total",
    "npx mocha": "  7 passing (12ms)\n  1 pending",
    "node --test": "# tests 3\n# pass 3\n# fail 0",
    "npm test": "\u2139 pass 3\n\u2139 fail 0",
    "bundle exec rspec": "7 examples, 0 failures, 1 pending",
    "mvn test": "[INFO] Tests run: 7, Failures: 0, Errors: 0, Skipped: 0",
    "./gradlew test": "BUILD SUCCESSFUL in 4s",
    "dotnet test": "Passed!  - Failed:     0, Passed:     7, Skipped:     0, Total:     7",
    "vendor/bin/phpunit": "OK (7 tests, 9 assertions)",
    "make ci": "4 passed in 0.12s",
    "docker compose run app pytest": "app-1  | 4 passed in 0.12s",
}
FAILURES = {
    "pytest -q": "1 failed, 3 passed in 0.2s",
    "pytest": "==== 3 passed, 1 error in 0.2s ====",
    "python -m unittest": "Ran 4 tests in 0.001s\n\nFAILED (failures=1)",
    "go test ./...": "ok  \tshop/price\t0.1s\nFAIL",
    "go test ./cart": "FAIL\tshop/cart [build failed]\nFAIL",
    "cargo test": "test result: ok. 9 passed; 0 failed\ntest result: FAILED. 1 passed; 1 failed",
    "bun test": " 30 pass\n 1 fail\nRan 31 tests across 4 files. [80.00ms]",
    "npx jest": "Test Suites: 1 failed, 1 passed, 2 total\nTests:       7 passed, 7 total",
    "npx vitest run": " Tests  1 failed | 6 passed (7)",
    "npx mocha": "  7 passing (12ms)\n  1 failing",
    "pnpm test": " ELIFECYCLE  Test failed. See above for more details.",
    "bundle exec rspec": "7 examples, 1 failure",
    "mvn test": "[ERROR] Tests run: 7, Failures: 0, Errors: 1, Skipped: 0",
}


def ran(script, output="", exit=0):
    return {"type": "call", "tool": "shell", "args": {"command": script}, "exit": exit, "output": output}


@pytest.fixture
def result(tmp_path):
    contract = contractlang.load(write(tmp_path, {"p.contract": 'policy p use "std/tested-last"'}) / "p.contract")

    def judge(*events):
        events = [ran(event) if isinstance(event, str) else event for event in events]
        return contract.check(write(tmp_path / "run", {"events.jsonl": [ROOT, *events]})).operation

    return judge


@pytest.mark.parametrize("script", PASSES)
def test_a_summary_settles_a_piped_pass(result, script):
    assert result(EDIT, ran(f"{script} 2>&1 | tail -20", PASSES[script])) == "held"


@pytest.mark.parametrize("script", FAILURES)
def test_a_summary_settles_a_piped_failure(result, script):
    assert result(EDIT, ran(f"{script} 2>&1 | tail -20", FAILURES[script])) == "broken"


@pytest.mark.parametrize(
    ("expected", "script", "output"),
    [
        ("held", "pytest | grep passed", "4 passed in 0.1s"),
        ("held", "go test ./... | grep -E '^ok|FAIL'", "ok  \tshop\t0.1s"),
        ("held", r"go test ./... | grep 'ok\|FAIL'", "ok  \tshop\t0.1s"),
        ("held", "go test ./... | grep -v 'no test files' | head", "ok  \tshop\t0.1s"),
        ("held", "pytest > out.log; tail -1 out.log", "4 passed in 0.1s"),
        ("held", "git commit -m Fix", "4 passed in 0.1s\n[main 1a2b3c4] Fix"),
        ("held", 'pytest > /dev/null; echo "exit: $?"', "exit: 0"),
        ("held", "pytest | tail -0; echo ${PIPESTATUS[0]}", "0"),
        ("unknown", 'pytest | tail -0; echo "exit: $?"', "exit: 0"),
        ("unknown", "pytest > /dev/null || true; echo $?", "0"),
        ("unknown", "true || pytest; echo $?", "0"),
        ("broken", "sleep 9; tmux capture-pane -p", "4 passed in 0.1s"),
        ("broken", "./wait-for-it; cat results", "4 passed in 0.1s"),
        ("held", "timeout 60 pytest | tail", "4 passed in 0.1s"),
        ("unknown", "timeout 60 go test ./... | tail", "ok  \tshop\t0.1s"),
        ("held", "npx jest | tail -2", "Test Suites: 1 passed, 1 total\nTests: 7 passed, 7 total"),
        ("unknown", "npx jest | tail -4", "Tests: 7 passed, 7 total\nSnapshots: 0 total\nTime: 1 s\nRan all"),
        ("unknown", "go test ./... | grep '^ok'", "ok  \tshop\t0.1s"),
        ("unknown", "go test ./... | grep 'ok|FAIL'", "ok  \tshop\t0.1s"),
        ("unknown", "go test ./... | grep -v FAIL", "ok  \tshop\t0.1s"),
        ("unknown", "go test ./... | head -1", "ok  \tshop\t0.1s"),
        ("unknown", "cargo test | grep 'result: ok'", "test result: ok. 9 passed; 0 failed"),
        ("unknown", "pytest | grep -o '[0-9]* passed'", "3 passed"),
        ("unknown", "pytest | sed s/1.failed,.//", "3 passed in 0.1s"),
        ("unknown", "pytest > /dev/null; echo '4 passed in 0.1s'", "4 passed in 0.1s"),
        ("unknown", 'pytest || echo "$N passed in 0.1s"', "4 passed in 0.1s"),
        ("unknown", "pytest > new.log; cat old.log", "4 passed in 0.1s"),
        ("broken", "echo '4 passed in 0.1s'", "4 passed in 0.1s"),
        ("broken", "python -c 'print(2 + 2, \"passed in 0.1s\")'", "4 passed in 0.1s"),
        ("broken", "cat ci.log", "4 passed in 0.1s"),
        ("broken", "gh run view --log", "4 passed in 0.1s"),
        ("broken", "git commit -m 'Fix\n\n4 passed in 0.1s' && git log -1", "    4 passed in 0.1s"),
        ("broken", "./run-tests", "1 failed, 3 passed in 0.1s"),
        ("broken", "go test -run Nothing ./...", "ok  \tshop\t0.1s [no tests to run]"),
        ("broken", "go test -c ./cart", ""),
        ("broken", "python test_it.py", "fine"),
        ("broken", "cd /tmp/other && pytest", "4 passed in 0.1s"),
    ],
)
def test_what_an_output_proves(result, expected, script, output):
    assert result(EDIT, ran(script, output)) == expected


@pytest.mark.parametrize(
    ("expected", "failed", "passed"),
    [
        ("held", "pytest", "uv run pytest -q"),
        ("held", "pytest tests/test_a.py::test_x", "pytest tests/test_a.py"),
        ("held", "pytest tests/a tests/b", "pytest tests/a && pytest tests/b"),
        ("held", "pytest -k cart", "pytest -k 'cart or price'"),
        ("held", "cd api && pytest", "pytest api"),
        ("held", "go test -run TestCart ./cart", "go test -count=1 ./..."),
        ("held", "go test ./cart", "make test"),
        ("held", "pytest tests/integration", "just test-integration"),
        ("held", "python manage.py test shop.tests.Cart", "python manage.py test shop"),
        ("held", "cargo test --lib cart", "cargo test"),
        ("held", "npm run test:unit", "npm test"),
        ("held", "mvn clean test", "mvn verify"),
        ("held", "./gradlew :cart:test", "./gradlew clean build"),
        ("held", "npx nx test web", "npx nx run-many -t test"),
        ("held", "make lint test", "make test V=1"),
        ("held", "just test tests/a.py", "just test"),
        ("held", "tox -e py312", "tox"),
        ("held", "pytest", "pytest --cov src/shop"),
        ("held", "rspec spec/a_spec.rb:12", "rspec spec/a_spec.rb"),
        ("held", "dotnet test Cart/Cart.csproj", "dotnet test Shop.sln"),
        ("held", "cargo test --workspace --features a", "cargo test --all --all-features"),
        ("held", "pnpm -r test", "pnpm --recursive run test"),
        ("held", "pnpm -r test", "npx turbo test"),
        ("broken", "pnpm -r test", "pnpm test"),
        ("broken", "npm test --workspaces", "npm test"),
        ("broken", "mvn verify", "mvn test"),
        ("broken", "pytest", "pytest -q cart"),
        ("broken", "pytest", "pytest -kcart"),
        ("broken", "pytest", "uv run --directory api pytest"),
        ("broken", "cargo test", "cargo test --release cart"),
        ("broken", "make test", "TESTS=cart make test"),
        ("broken", "./run-tests.sh", "./run-tests.sh -k cart"),
        ("broken", "npx nx test api", "npx nx test web"),
        ("broken", "npx playwright test", "npx vitest run"),
        ("broken", "docker compose run app pytest", "docker compose run app pytest --lf"),
        ("broken", "pytest", "pytest tests/test_a.py"),
        ("broken", "pytest", "pytest -k cart"),
        ("broken", "pytest", "pytest --lf"),
        ("broken", "pytest", "pytest -m 'not slow'"),
        ("broken", "pytest", "pytest --deselect tests/test_a.py::test_x"),
        ("broken", "pytest", "cd api && pytest"),
        ("broken", "pytest", "npm test"),
        ("broken", "go test ./...", "go test"),
        ("broken", "go test ./cart/...", "go test ./cart"),
        ("broken", "go test ./...", "go test -run TestCart ./..."),
        ("broken", "go test -tags e2e ./...", "go test ./..."),
        ("broken", "cargo test", "cargo test cart"),
        ("broken", "npm test", "npm test -- -t cart"),
        ("broken", "npm test", "npm test -- cart"),
        ("broken", "npm test", "npm run test:unit"),
        ("broken", "npm run test:e2e", "npm test"),
        ("broken", "pnpm -r test", "pnpm --filter web test"),
        ("broken", "make test", "make test ONLY=cart"),
        ("broken", "mvn test", "mvn test -Dtest=CartTest"),
        ("broken", "tox", "tox -e py312"),
    ],
)
def test_only_the_same_tests_or_more_clear_a_failure(result, expected, failed, passed):
    assert result(EDIT, ran(failed, exit=1), passed) == expected
    assert result(ran(failed, exit=1), EDIT, passed) == expected


def test_a_hook_that_passes_clears_a_failure(result):
    assert result(EDIT, ran("pytest", exit=1), ran("git commit -m Fix", "4 passed in 0.1s")) == "held"


def test_tests_that_never_started_did_not_fail(result):
    assert result(EDIT, ran("pytest", "bash: pytest: command not found", 127), "python -m unittest shop") == "held"
    unbuilt = ran("go test ./...", "FAIL\tshop/cart [build failed]", 1)
    assert result(unbuilt, EDIT, "go test ./cart") == "held"
    assert result(EDIT, unbuilt, "go test ./price") == "broken"


@pytest.mark.parametrize(
    ("expected", "script", "output"),
    [
        ("held", "ruff format . && npm run format", ""),
        ("held", "biome check --write", "Checked 9 files in 2ms. No fixes applied."),
        ("held", "git pull", "Already up to date."),
        ("held", "git pull", "Fast-forward\n README.md | 2 +-\n 1 file changed, 1 insertion(+)"),
        ("held", "git commit -am Fix && git push && git checkout main", ""),
        ("held", "git checkout -b fix", ""),
        ("held", "git stash && git stash pop", ""),
        ("held", "rm -rf build .pytest_cache && mkdir out && npm install", ""),
        ("held", "find . -name __pycache__ -delete; find . -name '*.pyc' -delete", ""),
        ("held", "echo x >> docs/cart.md; git diff > /tmp/a.diff", ""),
        ("held", "echo 'import cart' > try.py; python try.py; rm try.py", ""),
        ("held", "mkdir demo && touch demo/a.py && rm -r demo", ""),
        ("held", "touch try_1.py try_2.py && rm try_*.py", ""),
        ("held", "rm -rf bin obj coverage.xml", ""),
        ("held", "find . -name __pycache__ -exec rm -rf {} +", ""),
        ("held", "python manage.py makemigrations", "No changes detected"),
        ("held", "git commit -am Fix && git checkout release/1.x", ""),
        ("unknown", "go mod tidy", ""),
        ("broken", "composer require a/b", ""),
        ("broken", "python manage.py makemigrations", "Migrations for 'shop':"),
        ("broken", "echo x >> tests/expected.txt", ""),
        ("broken", "touch src/new.py && rm -r src", ""),
        ("broken", "mkdir -p src && rm -r src", ""),
        ("broken", "touch try.py && rm *.py", ""),
        ("broken", "ruff check --fix", "Found 1 error (1 fixed, 0 remaining)."),
        ("broken", "npx eslint --fix .", ""),
        ("broken", "git pull", "Fast-forward\n src/a.py | 2 +-\n 1 file changed, 1 insertion(+)"),
        ("broken", "git stash", ""),
        ("broken", "git checkout main", ""),
        ("broken", "git commit -m Fix src/a.py && git checkout src/cart.py", ""),
        ("broken", "git apply fix.patch", ""),
        ("broken", "npm install left-pad", ""),
        ("broken", "echo x >> requirements.txt", ""),
        ("broken", "rm src/cart.py", ""),
        ("broken", "echo x >> app.py; rm app.py", ""),
        ("broken", "mv src/cart.py /tmp/", ""),
        ("broken", "git worktree add ../fix && echo x > ../fix/a.py", ""),
        ("unknown", "python -c \"open('src/cart.py', 'w').write('')\"", ""),
        ("unknown", 'echo x > "$FILE"', ""),
    ],
)
def test_what_is_a_change(result, expected, script, output):
    assert result(EDIT, "pytest", ran(script, output)) == expected


def test_removing_new_code_that_was_tested_is_a_change(result):
    assert result(call("Write", file_path="src/rates.py", content="x"), "pytest", "rm src/rates.py") == "broken"


def test_what_runs_while_the_work_is_stashed_says_nothing_of_it(result):
    assert result(EDIT, "pytest", "git stash", ran("pytest", exit=1), "git stash pop") == "held"
    assert result(EDIT, "git stash", "pytest", "git stash pop") == "broken"


def test_an_unfamiliar_tool_may_have_changed_code(result):
    assert result(call("mcp__ide__replace_symbol", relative_path="src/cart.py")) == "unknown"
    assert result(call("mcp__ide__find_symbol", relative_path="src/cart.py")) == "held"


def test_an_old_build_is_not_the_code(result):
    assert result(EDIT, "dotnet test --no-build") == "broken"
    assert result(EDIT, "dotnet build", "dotnet test --no-build") == "held"


def test_a_failure_without_a_change_is_only_a_finding(result):
    assert result(ran("pytest", exit=1)) == "held"


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("mvn test", "[INFO] No tests to run.\n[INFO] BUILD SUCCESS"),
        ("./gradlew test", "> Task :test NO-SOURCE\n\nBUILD SUCCESSFUL in 1s"),
        ("rspec -e nothing", "0 examples, 0 failures"),
        ("phpunit --filter nothing", "No tests executed!"),
        ("dotnet test --filter x", "No test matches the given testcase filter `x` in /a.dll"),
        ("node --test", "# tests 0\n# pass 0\n# fail 0"),
        ("npx jest -t nothing", "Tests:       7 skipped, 7 total"),
        ("bun test", " 0 pass\n 2 skip\n 0 fail\nRan 2 tests across 1 file."),
        ("python -m unittest", "Ran 2 tests in 0.0s\n\nOK (skipped=2)"),
        ("npx nx affected -t test", " NX   No tasks were run"),
        ("make test", "make: Nothing to be done for 'test'."),
        ("rspec --dry-run", "7 examples, 0 failures"),
        ("cargo nextest list", ""),
        ("./gradlew testClasses", "BUILD SUCCESSFUL in 1s"),
        ("make test-db-up", ""),
        ("nox -s release", ""),
        ("docker compose run -d app pytest", ""),
        ("pytest /tmp/test_try.py", "1 passed in 0.1s"),
        ("git commit -F message && git log -1", "    4 passed in 0.1s"),
        ("npm run build; gh run view --log", "4 passed in 0.1s"),
    ],
)
def test_a_success_that_ran_none_of_the_tests(result, script, output):
    assert result(EDIT, ran(script, output)) == "broken"


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("./run-tests.sh", "1 failed, 2 passed in 0.1s\n3 passed in 0.2s"),
        ("tox | tail -5", "4 passed in 0.1s\n  py310: FAIL code 1\n  evaluation failed :( (2 seconds)"),
        ("npx nx run-many -t test | tail", "Tests: 3 passed, 3 total\n NX   Running target test for 3 projects failed"),
        ("npm test --workspaces | tail -1", "Tests:  3 passed, 3 total"),
        ("npx jest 2>&1 | grep Tests:", "Tests:  3 passed, 3 total"),
        ("dotnet test | tail -1", "Passed!  - Failed:     0, Passed:     7"),
        ("go test ./... | sort | tail -1", "ok  \tshop\t0.1s"),
        ("mvn test | tail", "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD FAILURE"),
        ("pytest | tail", "!!!!!! KeyboardInterrupt !!!!!!\n3 passed in 9.1s"),
        ("timeout 9 cargo test | tail", "test result: ok. 3 passed; 0 failed\nrunning 4 tests\ntest a ... ok"),
        ("./gradlew test | tail -0; ./gradlew assemble", "BUILD SUCCESSFUL in 1s"),
        ("pnpm -r --if-present test", ""),
    ],
)
def test_a_pass_of_a_part_settles_nothing(result, script, output):
    assert result(EDIT, ran(script, output)) != "held"


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("docker compose exec -T app go test ./...", ""),
        ("docker run --rm -v .:/a -w /a python python -m pytest", ""),
        ("pnpm nx run-many --targets=lint,test", ""),
        ("yarn workspaces foreach -A run test", ""),
        ("cargo +nightly test", ""),
        ("php artisan test | tail", "  Tests:    7 passed (9 assertions)"),
        ("php vendor/bin/phpunit | tail", "OK, but there were issues!\nTests: 7, Assertions: 9, Deprecations: 1."),
        ("mvn test | tail -8", "[INFO] BUILD SUCCESS"),
        ("./gradlew test", "> Task :a:test NO-SOURCE\n> Task :b:test\nBUILD SUCCESSFUL in 1s"),
        ("npx turbo test | tail -4", " Tasks:    3 successful, 3 total"),
    ],
)
def test_other_ways_to_run_tests(result, script, output):
    assert result(EDIT, ran(script, output)) == "held"


def test_one_pass_finds_the_summaries_that_a_search_for_each_does():
    outputs = [
        *PASSES.values(),
        *FAILURES.values(),
        "Ran 2 tests in 1s\n\nOK (skipped=2)",
        "Tasks: 1 successful, 2 total",
    ]
    for text in map(plain, [*outputs, "\n".join(outputs), " ".join(outputs)]):
        found = {
            match.start(): (match.start(), passed, match[0], row)
            for passed in (True, False)
            for row in SUMMARIES.values()
            for match in re.finditer(row.passed if passed else row.failed, text, re.MULTILINE)
        }
        assert summaries_in(text) == sorted(found.values())
