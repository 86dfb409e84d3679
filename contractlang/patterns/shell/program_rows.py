"""The programs that are known: one row each, and one for a subcommand that differs.

A key names programs, and after a colon their subcommands. `Program` says what the fields mean.
"""

from typing import Literal

from contractlang.model.tuples import NamedTuple


class Program(NamedTuple):
    kind: str = ""
    """One of read, write, test, check and network, or a case of `tools.programs.kinds` that decides."""
    options: str | None = None
    """Those that take the next word as their value. `None` if they are not known."""
    aliases: str = ""
    """Each group is one flag, and goes by its first spelling."""
    one_dash: bool = False
    """Its long options start with one dash, so `-delete` is not `-d -e -l…`."""
    idle_with: str = ""
    """Flags with which it does none of its work."""
    writes_with: str = ""
    checks_with: str = ""
    formats: bool = False
    """What it writes differs only in layout."""
    runs: Literal["", "wrapper", "supervisor", "shell"] = ""
    """Only what a wrapper runs is a command. A supervisor is judged itself too."""
    launches: tuple[str, ...] = ()
    """The words between it and a program that it starts, which is then another spelling of the command."""
    operands: int = 0
    """How many stand before the command that it runs or looks up, or before its files."""
    reads: str = ""
    writes: str = ""
    """Both name a function of `tools.programs.files`. `writes` may also be the effect on each operand."""
    reaches: str = ""
    """For one that does not list the files that it writes: a case of `tools.programs.reach`."""
    moves_with: str = ""
    """Options whose value is the folder that it then writes in."""
    output: str = ""
    """Options whose value is a file that it writes."""
    prints: str = ""
    """`program` if it looks one up, `text` if it repeats its words, or a lister of `printing`."""
    filters: str = ""
    """Options that confine a search to files of certain names."""
    names_with: str = ""
    """Flags with which a search prints only the names of files."""
    nameless_with: str = ""
    """Flags with which it prints lines without those names."""
    inline: str = ""
    """Options whose value is a script in another language, or `*` if all its words are one for Windows."""
    hosts: str = ""
    """How it names them: a case of `tools.programs.hosts`."""


_GREP = "-e -f -m -A -B -C --max-count --after-context --before-context --context"
_NAMES = "-l -L --files-with-matches --files-without-match"
_POSTGRES = "-h,--host -d,--dbname"
_COMPOSE = "-f --file -p --project-name --profile --env-file --project-directory"
_UV_RUN = ("--with --with-editable --with-requirements --from -p --python --extra --group --only-group --no-group "
    "--package --env-file --index --index-url")  # fmt: skip
_CHECK = "--check --check-only -check --diff --dry-run --verify-no-changes"
_INSTALLS = "install i ci add update upgrade publish download sync"
_UNDONE = "--check --stat -n --cached"
TMUX_STARTERS = "new-session new new-window neww split-window splitw respawn-pane respawnp run-shell run"

ROWS = {
    # Tests, checks and formatters
    "pytest": Program("test", "-k -m -p -c -o -n -W --maxfail --tb --rootdir --ignore --deselect --junitxml"),
    "unittest doctest nose2 nosetests jest vitest mocha ava jasmine karma rspec phpunit pest bats gotestsum ginkgo":
        Program("test"),
    "vitest: list init": Program("other"),
    "ctest": Program("test", idle_with="-N --show-only"),
    "tox": Program("environments", "-e -c -f -m", "-e,--env", idle_with="-l -a --notest"),
    "nox": Program("environments", "-e -f -p -k -t", "-e,-s,--session,--sessions", idle_with="-l --install-only"),
    "dotnet swift mix rails playwright bazel flutter dart zig sbt django django-admin manage.py hatch deno "
    "stack cabal lein meson forge bazelisk xcodebuild ng react-scripts artisan sail setup.py: test": Program("test"),
    "rails: test:system test:all": Program("test"),
    "cypress: run": Program("test"),
    "mypy pyright basedpyright ty flake8 pylint pycodestyle pyflakes bandit lint-imports py_compile compileall tsc "
    "vue-tsc eslint oxlint stylelint shellcheck hadolint yamllint markdownlint actionlint golangci-lint "
    "staticcheck standardrb checkstyle ktlint phpstan pre-commit codespell": Program("check"),
    "rubocop": Program("check", writes_with="-a -A"),
    "ruff": Program("", "--config --select --ignore --line-length"),
    "ruff: check .": Program("check"),
    "biome: check lint ci": Program("check"),
    "biome: format": Program("check", formats=True),
    "deno: lint check": Program("check"),
    "black rustfmt": Program("write", checks_with=_CHECK, formats=True, reaches="formatter"),
    "isort": Program("write", checks_with=f"{_CHECK} -c", formats=True),
    "ruff dotnet mix dart: format": Program("write", checks_with=f"{_CHECK} --check-formatted", formats=True),
    "cargo deno terraform zig dprint golangci-lint: fmt": Program("write", checks_with=_CHECK, formats=True),
    "prettier gofumpt shfmt clang-format yapf autopep8 google-java-format":
        Program("check", writes_with="-w -i --replace", formats=True, reaches="formatter"),
    "gofmt goimports": Program("check", one_dash=True, writes_with="-w", formats=True),

    # Languages, packages and tasks
    "python": Program("interpreter", "-m -c -W -X", launches=("-m",), inline="-c"),
    "node": Program("interpreter", "-e -p -r --eval --require --import", checks_with="--check",
        inline="-e -p --eval"),
    "ruby": Program("interpreter", "-e -I -r", inline="-e"),
    "php": Program("interpreter", "-r -d", inline="-r"),
    "powershell pwsh cmd": Program(inline="*"),
    "perl": Program("", "-e -E -M -I", writes_with="-i", writes="in place", inline="-e -E"),
    "go": Program("", "-C -run -tags -o -count -timeout", one_dash=True),
    "go: test": Program("test", idle_with="-c"),
    "go: vet build": Program("check"),
    "go: fmt": Program("write", formats=True),
    "go: generate fix": Program("write"),
    "go: get install": Program("network"),
    "cargo": Program("", "-C -Z --config --color --manifest-path -p --package --features --target", hosts="packages"),
    "cargo: test t nextest llvm-cov tarpaulin": Program("test"),
    "cargo: check clippy build": Program("check"),
    "cargo: fix": Program("write"),
    "pip": Program("", "-r -c -e -i -f -t --index-url --extra-index-url --find-links --target --proxy --python "
        "--cache-dir", "-U,--upgrade -r,--requirement -e,--editable -i,--index-url", hosts="packages"),
    "uv": Program("", f"--directory --project --cache-dir --config-file --color {_UV_RUN}",
        launches=("run", "tool run"), hosts="packages"),
    "uv: pip": Program("pip"),
    "uvx": Program("", _UV_RUN, launches=("",)),
    "poetry": Program("", "-C --directory -P --project", launches=("run",), hosts="packages"),
    "conda": Program("", "-n --name -p --prefix --cwd -c", launches=("run",)),
    "pipx": Program("", "--spec --python -i --index-url --pip-args", launches=("run",)),
    "mamba micromamba": Program(launches=("run",)),
    "pipenv pdm hatch rye pixi": Program("scripts", launches=("run",)),
    "coverage": Program("", "--source --rcfile --include --omit --data-file", launches=("run",)),
    "npm": Program("scripts", "--prefix -w --workspace --registry --cache --loglevel --tag -c --package",
        "-g,--global -f,--force -D,--save-dev -c,--call", launches=("exec", "x"), hosts="packages"),
    "pnpm": Program("scripts", "-C --dir -F --filter --registry", launches=("exec", "dlx"), hosts="packages"),
    "yarn": Program("scripts", "--cwd --registry", launches=("exec", "dlx"), hosts="packages"),
    "bun": Program("scripts", "--cwd --filter --registry", launches=("x",), hosts="packages"),
    "npx": Program("", "-c -p --package --registry -w --workspace", "-c,--call", launches=("",)),
    "bunx pnpx cross-env": Program(launches=("",)),
    "c8 nyc": Program("", "-r --reporter -x --exclude --include", launches=("",)),
    "dotenv": Program("", "-c -e -f -v --file", launches=("",)),
    "bundle asdf pyenv rbenv stack cabal": Program(launches=("exec",)),
    "mise asdf pyenv rbenv rustup: which": Program(prints="program", operands=1),
    "direnv": Program(launches=("exec",), operands=1),
    "mise": Program("scripts", "-c -C --cd -j --jobs -E --env", "-c,--command", launches=("exec", "x")),
    "gem": Program(hosts="packages"),
    f"pip uv poetry apt apt-get brew gem bundle conda npm pnpm yarn bun cargo: {_INSTALLS}": Program("network"),
    "composer poe moon": Program("scripts"),
    "lerna": Program("scripts", "--scope --ignore", launches=("exec",)),
    "deno: task": Program("scripts"),
    "cargo: make xtask": Program("tasks"),
    "rtk": Program(launches=("proxy", "test", "err", "summary", "")),
    "just task rake turbo nx mage invoke grunt gulp": Program("tasks"),
    "make": Program("tasks", "-C -f -I -o -W --directory --file", idle_with="-n --dry-run"),
    "mvn": Program("tasks", "-f -pl -P -s -T -D", one_dash=True),
    "gradle": Program("tasks", "-p -x --tests --project-dir"),
    "tofu java javac openssl ffmpeg xcodebuild gcc clang": Program(one_dash=True),
    "sqlite3": Program("", "-cmd -init -separator", one_dash=True, idle_with="-readonly", reaches="sql"),

    # git, whose own options do not apply under its subcommands
    "git": Program("", "-C -c --git-dir --work-tree --namespace --config-env", hosts="git", moves_with="-C"),
    "git: status ls-tree rev-parse rev-list describe shortlog": Program("read"),
    "git: ls-files": Program("read", "-x -X --exclude --exclude-from", prints="pathspecs"),
    "git: diff": Program("read", "-S -G", reads="compared", prints="pathspecs"),
    "git: blame annotate": Program("read", "-L -S --contents --since", reads="last"),
    "git: show cat-file": Program("read", reads="objects"),
    "git: log": Program("read", "-n -S -G -L --grep --author --since --until", "-p,-u,--patch", reads="patches"),
    "git: grep": Program("read", _GREP, reads="pathspecs", prints="search", names_with=f"{_NAMES} --name-only",
        nameless_with="-h", operands=1),
    "git: add": Program(aliases="-A,--all -f,--force -u,--update"),
    "git: commit": Program("", "-m -F -C -c -t --author --date --fixup --squash --trailer --cleanup",
        "-n,--no-verify -a,--all -m,--message -F,--file"),
    "git: branch": Program(aliases="-d,--delete -f,--force -m,--move -l,--list -a,--all -r,--remotes"),
    "git: tag": Program("", "-m -F -u --sort", "-d,--delete -f,--force -l,--list -m,--message"),
    "git: push": Program("network", "-o --push-option --repo --receive-pack --exec",
        "-f,--force -d,--delete -n,--dry-run -u,--set-upstream"),
    "git: clone":
        Program("network", "-b --branch -o --origin -c --config -j --jobs --depth --filter --reference --template",
            reaches="clone"),
    "git: fetch": Program("network", "--depth -j --jobs --filter"),
    "git: pull": Program("network", "--depth -s -X", reaches="pull"),
    "git: ls-remote": Program("network"),
    "git: config": Program(reaches="settings"),
    "git: checkout": Program("write", "-b -B --orphan", "-f,--force -p,--patch", idle_with="-b -B",
        reaches="work tree"),
    "git: switch": Program("write", "-c -C --orphan", "-f,--force,--discard-changes -c,--create", idle_with="-c -C",
        reaches="work tree"),
    "git: restore": Program("write", "-s", "-S,--staged -W,--worktree -s,--source", idle_with="-S", writes_with="-W",
        reaches="work tree"),
    "git: reset": Program(writes_with="--hard --merge --keep", reaches="work tree"),
    "git: stash": Program("stash", "-m", "-m,--message", reaches="stash"),
    "git: clean": Program("write", "-e --exclude", "-f,--force -n,--dry-run", idle_with=_UNDONE, reaches="work tree"),
    "git: apply": Program("write", idle_with=_UNDONE, reaches="work tree"),
    "git: rm": Program("write", aliases="-f,--force", idle_with=_UNDONE, writes="delete", operands=1),
    "git: mv": Program("write", idle_with="-n", writes="move", operands=1),
    "git: merge": Program("write", "-m -F -s -X", "-m,--message", reaches="work tree"),
    "git: rebase": Program("write", "--onto -x -s -X", "-i,--interactive -x,--exec", reaches="work tree"),
    "git: am cherry-pick revert": Program("write", reaches="work tree"),
    "gh": Program("network", "-R --repo -t --title -b --body -F -f -H -X --method -q --jq --json -B --base --notes"),

    # Their arguments may name a command, but they run none
    "man info help tldr whatis apropos whereis pgrep pkill pidof killall kill sleep date seq mktemp lsof hg svn "
    "podman gsutil az vi vim nano code": Program(),

    # Operations
    "kubectl": Program("", "-n --namespace --context --kubeconfig --cluster --user -s --server --as --token "
        "--request-timeout -v -o --output -l --selector -c --container",
        "-n,--namespace -A,--all-namespaces -o,--output"),
    "kubectl: apply delete": Program("", "-f -k", "-f,--filename"),
    "helm": Program("", "-n --namespace --kube-context --kubeconfig -f --values --set --version", "-n,--namespace",
        hosts="packages"),
    "docker": Program("", "-H --host --context -c --config -l --log-level"),
    "docker: compose": Program("", _COMPOSE),
    "docker: run": Program("", "-e --env -v --volume -p --name -w -u --network --entrypoint --platform --workdir "
        "--user --env-file --mount"),
    "docker: build": Program("", "-t --tag -f --file --build-arg --target --platform"),
    "docker: rm": Program(aliases="-f,--force"),
    "docker: pull push login": Program("network"),
    "docker-compose": Program("", _COMPOSE),
    "aws": Program("", "--profile --region --output --endpoint-url --query"),
    "gcloud": Program("", "--project --account --configuration --format --zone --region"),
    "terraform": Program("", "-var -var-file -target -out", one_dash=True),
    "terraform: validate": Program("check"),
    "systemctl": Program("", "-H --host -M -t --type"),
    "psql": Program("", "-h -p -U -d -c -f -o -v", f"{_POSTGRES} -c,--command -f,--file", hosts="database"),
    "pg_dump pg_dumpall pg_restore pg_basebackup pg_isready pgbench pgcli createdb dropdb createuser dropuser "
    "vacuumdb reindexdb": Program("", "-h -p -U -d -f -F -j -n -t -T", _POSTGRES, hosts="database"),
    "mysql mariadb mycli mysqldump mariadb-dump mysqladmin mysqlimport":
        Program("", "-h -P -u -D -e", "-h,--host -e,--execute", hosts="database"),
    "redis-cli valkey-cli": Program("", "-h -p -a -n -u", hosts="database"),
    "mongosh mongo mongodump mongorestore mongoexport mongoimport":
        Program("", "-h -d -u -p -c --port --eval", "-h,--host -d,--uri", hosts="database"),
    "clickhouse-client": Program("", "-h -q -u --port --query", "-h,--host", hosts="database"),
    "sqlcmd": Program("", "-h -U -P -Q -q -i -o", "-h,-S", hosts="database"),

    # Reading files
    "echo printf": Program(prints="text"),
    "ls": Program("read", "", prints="operands"),
    "which": Program("read", prints="program"),
    "fd": Program("read", "-e -t -d -E", "-e,--extension -x,--exec -X,--exec-batch", prints="fd"),
    "tree stat file du df realpath readlink basename dirname tr ps": Program("read"),
    "find": Program("read", one_dash=True, writes_with="-delete", prints="find", reaches="find"),
    "source .": Program(reads="first"),
    "cat": Program("read", "", reads="operands"),
    "tac less more bat wc fold rev cmp comm join zcat md5sum sha1sum sha256sum shasum cksum":
        Program("read", reads="operands"),
    "head": Program("read", "-n -c --lines --bytes", reads="operands", prints="input"),
    "tail": Program("read", "-n -c -s --lines --bytes --pid", reads="operands", prints="input"),
    "sort": Program("read", "-k -t -o -S -T --key", "-o,--output", reads="operands", output="-o", prints="input"),
    "uniq": Program("read", "-f -s -w", reads="operands", prints="input"),
    "cut": Program("read", "-d -f -c -b --delimiter --fields", reads="operands"),
    "paste": Program("read", "-d", reads="operands"),
    "column": Program("read", "-s -c -o", reads="operands"),
    "nl": Program("read", "-b -n -s -w -v -i", reads="operands"),
    "od": Program("read", "-A -t -N -j", reads="operands"),
    "xxd": Program("read", "-l -s -c -g", reads="operands"),
    "hexdump": Program("read", "-n -s -e", reads="operands"),
    "strings": Program("read", "-n -t", reads="operands"),
    "base64": Program("read", "-w", reads="operands"),
    "diff": Program("read", "-U -x -I -L --exclude --label", reads="operands"),
    "grep": Program("read", f"{_GREP} -d -D --include --exclude --exclude-dir",
        "-r,-R,--recursive -e,--regexp -f,--file", reads="scripted", prints="search", filters="--include",
        names_with=_NAMES, nameless_with="-h --no-filename"),
    "rg": Program("read", f"{_GREP} -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E -d --max-depth "
        "--sort --color --colors --encoding --engine --ignore-file --max-columns --max-filesize --pre --pre-glob "
        "--sortr --threads --type-add --context-separator --path-separator", "-e,--regexp -f,--file", reads="scripted",
        prints="search", filters="-g --glob", names_with=f"{_NAMES} --files", nameless_with="-I --no-filename"),
    "ag": Program("read", "-A -B -C -G -m --ignore", reads="scripted", prints="search", names_with=_NAMES),
    "ack zgrep": Program("read", reads="scripted", prints="search", names_with=_NAMES),
    "awk": Program("read", "-F -v -f", reads="scripted"),
    "jq": Program("read", "-f --indent --arg --argjson --slurpfile --rawfile", reads="scripted"),
    "yq": Program("read", writes_with="-i --inplace", reads="scripted", writes="in place"),
    "sed": Program("read", "-e -f -l", "-i,--in-place -e,--expression -f,--file -n,--quiet,--silent",
        writes_with="-i", reads="scripted", writes="in place"),

    # Writing files
    "rm": Program("write", "", "-r,-R,--recursive -f,--force -d,--dir", writes="delete"),
    "unlink shred": Program("write", writes="delete"),
    "cp": Program("write", "-t -S", "-r,-R,--recursive -f,--force -t,--target-directory",
        reads="sources", writes="copy"),
    "mv": Program("write", "-t -S", "-f,--force -t,--target-directory", reads="sources", writes="move"),
    "ln": Program("write", "-t -S", writes="copy"),
    "install": Program("write", "-t -m -o -g", reads="sources", writes="copy"),
    "tee": Program("write", "", writes="write"),
    "touch": Program("write", "-d -r -t", writes="create"),
    "truncate": Program("write", "-s -r --size", writes="write"),
    "mkdir": Program("write", "-m", writes="folder"),
    "rmdir": Program("write", writes="folder"),
    "chmod chown": Program("write", aliases="-R,--recursive", writes="mode", operands=1),
    "dd": Program("write", reads="dd", writes="dd"),
    "apply_patch applypatch": Program("write", writes="patch"),
    "patch": Program("write", "-p -i -d -o", idle_with="--dry-run", reaches="first", moves_with="-d"),
    "tar": Program("tar", "-f -C -T -X --exclude", "-f,--file -x,--extract -c,--create -t,--list", reads="tar",
        reaches="tar"),
    "zip": Program("write", "-x -i", reads="zip", reaches="archive"),
    "unzip": Program("write", "-d -x", idle_with="-l -t -p -c -v -Z", reaches="folder", moves_with="-d"),
    "gzip gunzip": Program("write", idle_with="-c -l -t --stdout", reaches="replaced"),

    # The network
    "curl": Program("network", "-X -H -d -o -u -A -b -c -e -F -T -m -w -x -K -D -E -r -C -U -y -Y -z --data-raw "
        "--data-binary --data-urlencode --json --form-string --url --url-query --connect-timeout --retry --retry-delay "
        "--retry-max-time --cacert --capath --key --resolve --connect-to --max-redirs --max-filesize --limit-rate "
        "--proto --noproxy --output-dir --unix-socket --oauth2-bearer --interface --aws-sigv4 --trace --stderr",
        "-X,--request -H,--header -d,--data -o,--output -O,--remote-name -u,--user -A,--user-agent -b,--cookie "
        "-c,--cookie-jar -e,--referer -F,--form -T,--upload-file -m,--max-time -w,--write-out -x,--proxy -K,--config "
        "-D,--dump-header -E,--cert -r,--range -k,--insecure -L,--location",
        reads="uploads", output="-o", hosts="urls", reaches="download", moves_with="--output-dir"),
    "wget": Program("network", "-O -o -a -P -U -T -t -w -e -i -l -A -R -D -Q --header --user --password --post-data "
        "--post-file --timeout --tries --user-agent --directory-prefix --method --body-data --referer --limit-rate",
        "-O,--output-document -i,--input-file", reads="uploads", output="-O", hosts="urls",
        reaches="download", moves_with="-P --directory-prefix"),
    "aria2c lynx w3m": Program("network", hosts="urls"),
    "http": Program("network", "-a --auth -o --session --timeout", hosts="request"),
    "https xh": Program("network", hosts="request"),
    "ssh": Program("network", "-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", hosts="server"),
    "sftp": Program("network", "-b -B -c -F -i -J -l -o -P -S", hosts="server"),
    "nc": Program("network", "-p -s -w -i -q -x -X -e -c", hosts="server"),
    "ping": Program("network", "-c -i -W -w -s -t -I", hosts="server"),
    "dig": Program("network", "-t -p -x", hosts="server"),
    "mosh telnet ftp ping6 traceroute nslookup host whois": Program("network", hosts="server"),
    "scp": Program("network", "-c -F -i -J -l -o -P -S", reads="sources", writes="copy", hosts="remotes"),
    "rsync": Program("rsync", "-e --rsh -f --filter --exclude --include --exclude-from --files-from --port --chmod "
        "--chown", reads="sources", writes="copy", hosts="remotes"),

    # Running other programs. `nested_commands` finds the commands of those without `runs`.
    "sh bash zsh dash ksh ash": Program(runs="shell", launches=("",)),
    "env": Program("", "-u -C -S --unset --chdir --split-string", runs="wrapper"),
    "time": Program("", "-f -o --format --output", runs="wrapper"),
    "timeout": Program("", "-s -k --signal --kill-after", runs="wrapper", operands=1),
    "nice": Program("", "-n --adjustment", runs="wrapper"),
    "nohup builtin": Program(runs="wrapper"),
    "command": Program(runs="wrapper", idle_with="-v -V"),
    "exec": Program("", "-a", runs="wrapper"),
    "xargs": Program("", "-n -I -P -L -d -s -E -a -J --max-args --max-procs --delimiter --arg-file", runs="wrapper"),
    "sudo": Program("", "-u -g -p -C -D -h -R -T -U --user --group --chdir", runs="supervisor", idle_with="-l -e"),
    "doas": Program("", "-u -C", runs="supervisor"),
    "stdbuf": Program("", "-i -o -e", runs="supervisor"),
    "ionice": Program("", "-c -n", runs="supervisor"),
    "flock": Program("", "-w -E --timeout", runs="supervisor", operands=1),
    "watch": Program("", "-n --interval", runs="supervisor"),
    "xvfb-run": Program("", "-n -s -e -f", runs="supervisor"),
    "strace": Program("", "-a -b -e -o -p -s -u -E -I -O -P -S -U -X --output", runs="supervisor"),
    "taskset": Program(runs="supervisor", operands=1, idle_with="-p --pid"),
    "chroot": Program("", "--userspec --groups", runs="supervisor", operands=1),
    "unshare": Program("", "-R -w -S -G --root --wd --map-user --map-group --setuid --setgid --propagation",
        runs="supervisor"),
    "setsid caffeinate busybox unbuffer": Program(runs="supervisor"),
    "runuser": Program("", "-u -g -G -s -w -c", "-u,--user"),
    "script": Program("", "-c -m -o -B -E -I -O -T", "-c,--command"),
    "tmux": Program("", "-f -L -S"),
    f"tmux: {TMUX_STARTERS}": Program("", "-c -e -F -l -n -s -t -x -y"),
    "tmux: send-keys send": Program("", "-t -N"),
    "nix-shell": Program("", "--run --command"),
    "parallel": Program("", "-j --jobs -n -N -L -a --arg-file -S --colsep --halt --joblog --results --timeout --delay "
        "-P --max-procs --max-args -I -d --delimiter --retries --workdir --tagstring --env --load --memfree --block",
        "-q,--quote"),
    "hyperfine": Program("", "-p -s -c -w --warmup -r --runs -m --min-runs -M --max-runs -n --command-name -S --shell "
        "--export-json --export-csv --export-markdown --export-asciidoc --export-orgmode -C -D --parameter-step-size "
        "--style --sort -u --time-unit --input --output --reference --reference-name",
        "-p,--prepare -s,--setup -c,--cleanup -C,--conclude"),
    "concurrently": Program("", "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes "
        "--restart-tries --restart-after --kill-signal --kill-timeout --hide --name-separator -l --prefix-length "
        "-t --timestamp-format --default-input-target --teardown"),
}  # fmt: skip
