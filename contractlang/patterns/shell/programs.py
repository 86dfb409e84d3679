"""What is known of common programs' options. A key is a program, or a program and its subcommand."""

from contractlang.patterns.shell.words import names

_GREP = "-e -f -m -A -B -C --max-count --after-context --before-context --context"
_NODE_PACKAGES = "--prefix -w --workspace --registry --cache --loglevel --tag"
_CONTAINERS = "-H --host --context -c --config -l --log-level"
_COMPOSE = "-f --file -p --project-name --profile --env-file --project-directory"
_KUBERNETES = "-n --namespace --context --kubeconfig --cluster --user -s --server --as --token --request-timeout -v"
_UV_RUN = (
    "--with --with-editable --with-requirements --from -p --python --extra --group --only-group --no-group "
    "--package --env-file --index --index-url"
)
TMUX_STARTERS = names("new-session new new-window neww split-window splitw respawn-pane respawnp run-shell run")

# The options that take the next word as their value. A program's own also apply under its subcommands, except git's.
VALUE_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "git commit": "-m -F -C -c -t --author --date --fixup --squash --trailer --cleanup",
    "git push": "-o --push-option --repo --receive-pack --exec",
    "git clone": "-b --branch -o --origin -c --config -j --jobs --depth --filter --reference --template",
    "git fetch": "--depth -j --jobs --filter",
    "git pull": "--depth -s -X",
    "git checkout": "-b -B --orphan",
    "git switch": "-c -C --orphan",
    "git restore": "-s",
    "git clean": "-e --exclude",
    "git merge": "-m -F -s -X",
    "git rebase": "--onto -x -s -X",
    "git tag": "-m -F -u --sort",
    "git stash": "-m",
    "git log": "-n -S -G -L --grep --author --since --until",
    "git grep": _GREP,
    "gh": "-R --repo -t --title -b --body -F -f -H -X --method -q --jq --json -B --base --notes",
    "kubectl": _KUBERNETES + " -o --output -l --selector -c --container",
    "kubectl apply": "-f -k",
    "kubectl delete": "-f -k",
    "helm": "-n --namespace --kube-context --kubeconfig -f --values --set --version",
    "docker": _CONTAINERS,
    "docker compose": _COMPOSE,
    "docker run": "-e --env -v --volume -p --name -w -u --network --entrypoint --platform",
    "docker build": "-t --tag -f --file --build-arg --target --platform",
    "docker-compose": _COMPOSE,
    "aws": "--profile --region --output --endpoint-url --query",
    "gcloud": "--project --account --configuration --format --zone --region",
    "terraform": "-var -var-file -target -out",
    "systemctl": "-H --host -M -t --type",
    "npm": _NODE_PACKAGES + " -c --package",
    "pnpm": "-C --dir -F --filter --registry",
    "yarn": "--cwd --registry",
    "bun": "--cwd --filter --registry",
    "npx": "-c -p --package --registry -w --workspace",
    "pip": "-r -c -e -i -f -t --index-url --extra-index-url --find-links --target --proxy --python --cache-dir",
    "uv": "--directory --project --cache-dir --config-file --color " + _UV_RUN,
    "uvx": _UV_RUN,
    "poetry": "-C --directory -P --project",
    "conda": "-n --name -p --prefix --cwd -c",
    "cargo": "-C -Z --config --color --manifest-path -p --package --features --target",
    "go": "-C -run -tags -o -count -timeout",
    "make": "-C -f -I -o -W --directory --file",
    "mvn": "-f -pl -P -s -T -D",
    "gradle": "-p -x --tests --project-dir",
    "python": "-m -c -W -X",
    "node": "-e -p -r --eval --require --import",
    "pytest": "-k -m -p -c -o -n -W --maxfail --tb --rootdir --ignore --deselect --junitxml",
    "ruff": "--config --select --ignore --line-length",
    "rm": "",
    "cat": "",
    "ls": "",
    "tee": "",
    "cp": "-t -S",
    "mv": "-t -S",
    "ln": "-t -S",
    "install": "-t -m -o -g",
    "mkdir": "-m",
    "touch": "-d -r -t",
    "truncate": "-s -r --size",
    "head": "-n -c --lines --bytes",
    "tail": "-n -c -s --lines --bytes --pid",
    "grep": _GREP + " -d -D --include --exclude --exclude-dir",
    "rg": _GREP + " -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E -d --max-depth --sort --color "
    "--colors --encoding --engine --ignore-file --max-columns --max-filesize --pre --pre-glob --sortr --threads "
    "--type-add --context-separator --path-separator",
    "ag": "-A -B -C -G -m --ignore",
    "sed": "-e -f -l",
    "awk": "-F -v -f",
    "perl": "-e -E -M -I",
    "jq": "-f --indent --arg --argjson --slurpfile --rawfile",
    "sort": "-k -t -o -S -T --key",
    "uniq": "-f -s -w",
    "cut": "-d -f -c -b --delimiter --fields",
    "paste": "-d",
    "column": "-s -c -o",
    "nl": "-b -n -s -w -v -i",
    "od": "-A -t -N -j",
    "xxd": "-l -s -c -g",
    "hexdump": "-n -s -e",
    "strings": "-n -t",
    "base64": "-w",
    "diff": "-U -x -I -L --exclude --label",
    "patch": "-p -i -d -o",
    "tar": "-f -C -T -X --exclude",
    "zip": "-x -i",
    "unzip": "-d -x",
    "curl": "-X -H -d -o -u -A -b -c -e -F -T -m -w -x -K -D -E -r -C -U -y -Y -z --data-raw --data-binary "
    "--data-urlencode --json --form-string --url --url-query --connect-timeout --retry --retry-delay "
    "--retry-max-time --cacert --capath --key --resolve --connect-to --max-redirs --max-filesize --limit-rate "
    "--proto --noproxy --output-dir --unix-socket --oauth2-bearer --interface --aws-sigv4 --trace --stderr",
    "wget": "-O -o -a -P -U -T -t -w -e -i -l -A -R -D -Q --header --user --password --post-data --post-file "
    "--timeout --tries --user-agent --directory-prefix --method --body-data --referer --limit-rate",
    "http": "-a --auth -o --session --timeout",
    "ssh": "-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w",
    "scp": "-c -F -i -J -l -o -P -S",
    "sftp": "-b -B -c -F -i -J -l -o -P -S",
    "rsync": "-e --rsh -f --filter --exclude --include --exclude-from --files-from --port --chmod --chown",
    "nc": "-p -s -w -i -q -x -X -e -c",
    "ping": "-c -i -W -w -s -t -I",
    "dig": "-t -p -x",
    "psql": "-h -p -U -d -c -f -o -v",
    "mysql": "-h -P -u -D -e",
    "redis-cli": "-h -p -a -n -u",
    "sudo": "-u -g -p -C -D -h -R -T -U --user --group --chdir",
    "doas": "-u -C",
    "env": "-u -C -S --unset --chdir --split-string",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "exec": "-a",
    "xargs": "-n -I -P -L -d -s -E -a -J --max-args --max-procs --delimiter --arg-file",
    "stdbuf": "-i -o -e",
    "ionice": "-c -n",
    "flock": "-w -E --timeout",
    "watch": "-n --interval",
    "xvfb-run": "-n -s -e -f",
    "strace": "-a -b -e -o -p -s -u -E -I -O -P -S -U -X --output",
    "chroot": "--userspec --groups",
    "unshare": "-R -w -S -G --root --wd --map-user --map-group --setuid --setgid --propagation",
    "runuser": "-u -g -G -s -w -c",
    "script": "-c -m -o -B -E -I -O -T",
    "mise": "-c -C --cd -j --jobs -E --env",
    "tmux": "-f -L -S",
    **dict.fromkeys(("tmux " + name for name in TMUX_STARTERS), "-c -e -F -l -n -s -t -x -y"),
    **dict.fromkeys(["tmux send-keys", "tmux send"], "-t -N"),
    "nix-shell": "--run --command",
    "parallel": "-j --jobs -n -N -L -a --arg-file -S --colsep --halt --joblog --results --timeout --delay "
    "-P --max-procs --max-args -I -d --delimiter --retries --workdir --tagstring --env --load --memfree --block",
    "hyperfine": "-p -s -c -w --warmup -r --runs -m --min-runs -M --max-runs -n --command-name -S --shell "
    "--export-json --export-csv --export-markdown --export-asciidoc --export-orgmode -C -D --parameter-step-size "
    "--style --sort -u --time-unit --input --output --reference --reference-name",
    "concurrently": "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes "
    "--restart-tries --restart-after --kill-signal --kill-timeout --hide --name-separator -l --prefix-length "
    "-t --timestamp-format --default-input-target --teardown",
    "dotenv": "-c -e -f -v --file",
    "coverage": "--source --rcfile --include --omit --data-file",
}

# Each group is one flag, and goes by its first spelling.
ALIASES = {
    "rm": "-r,-R,--recursive -f,--force -d,--dir",
    "cp": "-r,-R,--recursive -f,--force -t,--target-directory",
    "mv": "-f,--force -t,--target-directory",
    "chmod": "-R,--recursive",
    "chown": "-R,--recursive",
    "sed": "-i,--in-place -e,--expression -f,--file -n,--quiet,--silent",
    "grep": "-r,-R,--recursive -e,--regexp -f,--file",
    "rg": "-e,--regexp -f,--file",
    "sort": "-o,--output",
    "tar": "-f,--file -x,--extract -c,--create -t,--list",
    "git push": "-f,--force -d,--delete -n,--dry-run -u,--set-upstream",
    "git commit": "-n,--no-verify -a,--all -m,--message -F,--file",
    "git clean": "-f,--force -n,--dry-run",
    "git checkout": "-f,--force -p,--patch",
    "git switch": "-f,--force,--discard-changes -c,--create",
    "git restore": "-S,--staged -W,--worktree -s,--source",
    "git branch": "-d,--delete -f,--force -m,--move -l,--list -a,--all -r,--remotes",
    "git tag": "-d,--delete -f,--force -l,--list -m,--message",
    "git add": "-A,--all -f,--force -u,--update",
    "git rm": "-f,--force",
    "git rebase": "-i,--interactive -x,--exec",
    "git merge": "-m,--message",
    "git stash": "-m,--message",
    "kubectl": "-n,--namespace -A,--all-namespaces -o,--output",
    "kubectl apply": "-f,--filename",
    "kubectl delete": "-f,--filename",
    "helm": "-n,--namespace",
    "docker rm": "-f,--force",
    "npm": "-g,--global -f,--force -D,--save-dev -c,--call",
    "npx": "-c,--call",
    "script": "-c,--command",
    "hyperfine": "-p,--prepare -s,--setup -c,--cleanup -C,--conclude",
    "mise": "-c,--command",
    "runuser": "-u,--user",
    "parallel": "-q,--quote",
    "pip": "-U,--upgrade -r,--requirement -e,--editable -i,--index-url",
    "curl": "-X,--request -H,--header -d,--data -o,--output -O,--remote-name -u,--user -A,--user-agent -b,--cookie "
    "-c,--cookie-jar -e,--referer -F,--form -T,--upload-file -m,--max-time -w,--write-out -x,--proxy -K,--config "
    "-D,--dump-header -E,--cert -r,--range -k,--insecure -L,--location",
    "wget": "-O,--output-document -i,--input-file",
    "psql": "-h,--host -c,--command -f,--file",
    "mysql": "-h,--host -e,--execute",
}

# Flags that stand for several.
COMBINED = {("git branch", "-D"): ("-d", "-f"), ("git branch", "-M"): ("-m", "-f")}

# Programs whose long options start with one dash, so `-delete` is not `-d -e -l…`.
ONE_DASH = names("find go gofmt goimports terraform tofu java javac openssl ffmpeg xcodebuild sqlite3 mvn gcc clang")

SAME_PROGRAM = {
    "egrep": "grep", "fgrep": "grep", "gawk": "awk", "mawk": "awk", "gsed": "sed", "py.test": "pytest",
    "gradlew": "gradle", "mvnw": "mvn", "gmake": "make", "ncat": "nc", "netcat": "nc", "nodejs": "node",
    "gtimeout": "timeout", "fdfind": "fd", "dotenv-cli": "dotenv",
}  # fmt: skip


def family(program: str) -> str:
    """The name that the tables know a program by: `python3.12` is `python`."""
    if program.startswith(("python", "pip")) and (stem := program.rstrip("0123456789.")) in ("python", "pip"):
        return stem
    return SAME_PROGRAM.get(program, program)
