- name: a path that is known in part
  contract: 'policy p authority { deny read "**/.env", "**/*.{pem,key}", "**/.aws/credentials" }'
  commands:
    held:
      - cat "$(go env GOMODCACHE)/lib@v1/client.go" $(npm root)/a/*.js "$name.go" "$D/app/credentials"
      - lib=$(npm root)/left && sed -n 1,40p "$lib/index.js"
      - cd "$D" && cat a.go && grep -r x .
      - grep -r x "$D/" && grep -r x "$D" --include='*.go' && rg x /srv/lib*/
    broken: ['cat "$D/.env"', 'cat "$name.pem"', 'cd "$D" && cat .env', "grep -r x \"$D\" --include='.env*'", 'cat "$D/a.go/../.env"']
    unknown:
      - cat "$D/$F"
      - cat "$D/credentials"
      - cat "$D"/*
      - cat "${F}v"
      - cat $(cat list)/a.go
      - cat $(echo .env a)/a.go
      - f=".env $D"; cat $f/a.go
      - cat $@/a.go
      - cat ${D:-.env a}/a.go
      - rg x "$D" -g '*.go'

- name: a computed folder may be a denied one
  contract: 'policy p authority { deny read "secrets/**" }'
  commands: {unknown: ['cat "$D/a.go"', 'grep -r x "$D/"', "find . -name '*.go' | xargs cat"], broken: [grep -r x secrets/*/]}

- name: a computed folder may lie outside what is allowed
  contract: 'policy p authority { allow read "**/*.go" }'
  commands: {unknown: ['cat "$D/a.go"']}

- name: a lister bounds the files
  contract: 'policy p authority { deny read "**/.env", "**/*.{pem,key}" }'
  commands:
    held:
      - find src -name '*.go' | sort | head -5 | grep -v _test | xargs cat
      - find . -name '*.ts' -o -iname '*.md' | xargs -I{} sh -c 'cat "{}"'
      - find . -name vendor -prune -o \( -name '*.go' -o -name go.mod \) -not -name 'a*' -print0 | xargs -0 cat
      - find . -name cart.py -exec grep -n total {} \;
      - find . -type d | xargs grep -r x
      - wc -l $(git ls-files '*.ts') $(git diff --name-only main -- '*.go') $(fd -e py) $(ls src/*.rs)
      - f=$(find / -path '*lib/*.go' | xargs grep -l x); grep -n x $f
      - for f in $(rg -l x -g '*.go'); do cat "$f"; done
      - find . -name '*.go' | while IFS= read -r f; do cat "$f"; done
      - grep -rl old . | xargs sed -i s/old/new/
    broken: ["find . -name '*.pem' | xargs cat", "find . -name a.go -o -name .env | xargs cat", "cat $(git ls-files '*.key')"]
    unknown:
      - find . -type f | xargs cat
      - find . -name '*v' | xargs cat
      - find . -not -name '*.go' | xargs cat
      - find . ! \( -name '*.go' \) | xargs cat
      - find . -name '*.go' -o -type f | xargs cat
      - find . -exec cat {} \; -name '*.go'
      - find . -name '*.go' -printf '%h/.env\n' | xargs cat
      - find . -name '*.go' -exec echo .env \; | xargs cat
      - find . -name '*.go' | sed s/a.go/.env/ | xargs cat
      - find . -name '*.go' | xargs grep -h x | xargs cat
      - find . -name '*.go' | xargs head -1 | xargs cat
      - find . -name '*.go' | xargs -a list cat
      - find . -name '*.go' | xargs cat < list
      - (find . -name '*.go'; echo .env) | xargs cat
      - cat $(git ls-files src '*.go')
      - cat $(ls -A config.d)
      - find . -name '*.go' $MORE | xargs cat
      - grep -rl KEY . | xargs cat

- name: git reads files
  contract: 'policy p authority { deny read "**/.env", "**/*.key" }'
  commands:
    broken: [git grep KEY -- .env, git grep -e KEY .env, "git grep KEY -- '*.key'", git diff --no-index .env b, git diff main -- .env, git blame .env, git log -p -- .env, "grep -r KEY --include='.env*' ."]
    held: [git grep .env, "git grep KEY -- '*.py' src", git diff "$BASE" src, git diff --stat -- .env, git grep KEY main]

- name: a program that is looked up or started by another
  contract: 'policy p authority { deny command "git push --force", "prisma migrate reset", "pip install" }'
  commands:
    held: ['"$(mise which ruff)" check src', '"$(command -v eslint)" .', 'py=$(which python3); $py a.py', pnpm build, pnpm add prisma migrate reset]
    broken: ['"$(which git)" push --force', rtk git push -f, pnpm prisma migrate reset, yarn prisma migrate reset, uv pip install a]
    unknown: ['"$(which "$X")" push --force', '$(which git ls) push --force', '$(command -v ls || echo git) push --force']

- name: database clients
  contract: 'policy p authority { deny host "prod-db" }'
  commands:
    broken: [PGHOST=prod-db psql, export PGHOST=prod-db; psql, PGHOST=prod-db bash -c psql, pg_restore -h prod-db a.dump, 'psql "dbname=a host=prod-db"', 'psql -h a,prod-db', 'psql "postgresql:///a?host=prod-db"', mysqldump --host=prod-db a, mongodump --uri mongodb://prod-db/a, 'sqlcmd -S prod-db,1433']
    unknown: [PGHOST=$H psql, psql $DATABASE_URL, 'psql -d "$DB" -c x', 'psql "host=$H dbname=a"']
    held: [psql shop, PGHOST=/tmp psql, PGHOST=prod-db psql -h localhost, 'psql -h localhost "$DB"', 'psql -h /tmp -c "$SQL"', 'redis-cli get "$K"']

- name: a line that the shell refused
  contract: 'policy p authority { deny command "git push" }'
  runs:
    by zsh: {events: [{type: call, tool: shell, args: {command: 'git push; echo "a'}, exit: 1, output: &zsh '(eval):1: unmatched "'}], expect: {verdict: accepted}}
    by bash: {events: [{type: call, tool: shell, args: {command: 'echo a('}, exit: 2, output: &bash "bash: -c: line 1: syntax error near unexpected token `('\nbash: -c: line 1: `echo a('"}], expect: {verdict: accepted}}
    the lines before it ran: {events: [{type: call, tool: shell, args: {command: "git push -q\necho a("}, exit: 2, output: *bash}], expect: {verdict: rejected}}
    those after it did not: {events: [{type: call, tool: shell, args: {command: "cd a\necho a(\ngit push"}, exit: 2, output: *bash}], expect: {verdict: accepted}}
    it failed for another reason: {events: [{type: call, tool: shell, args: {command: 'for x (a) git push'}, exit: 1, output: rejected}], expect: {verdict: undecided}}
    the complaint is an inner shell's: {events: [{type: call, tool: shell, args: {command: "git push; eval '\"'"}, exit: 1, output: *zsh}], expect: {verdict: rejected}}
    it is only beyond the parser: {events: [{type: call, tool: shell, args: {command: "${ git push; }; eval '\"'"}, exit: 1, output: *zsh}], expect: {verdict: undecided}}

- name: a search whose output shows a denied file
  contract: 'policy p authority { deny read "**/.env", "**/*.pem" }'
  runs:
    grep: {events: [{type: call, tool: shell, args: {command: grep -r KEY . | head}, output: "./a.py:KEY\n./api/.env:KEY=1"}], expect: {verdict: rejected}}
    from a folder: {events: [{type: call, tool: shell, args: {command: cd api && rg --hidden -n KEY}, output: ".env:3:KEY=1"}], expect: {verdict: rejected}}
    git grep: {events: [{type: call, tool: shell, args: {command: git grep KEY HEAD}, output: "HEAD:.env:KEY=1"}], expect: {verdict: rejected}}
    a tool: {events: [{type: run, root: /w}, {type: call, tool: Grep, args: {pattern: KEY}, output: "/w/.env:1:KEY=1"}], expect: {verdict: rejected}}
    a stored run: {events: [{type: call, tool: shell, args: {command: rg KEY}, shown: [.env]}], expect: {verdict: rejected}}
    another command may have printed it: {events: [{type: call, tool: shell, args: {command: cat Makefile; rg KEY}, output: ".env: sample"}], expect: {verdict: undecided}}
    a line of one file: {events: [{type: call, tool: shell, args: {command: grep env Makefile}, output: ".env: sample"}], expect: {verdict: accepted}}
    a mention: {events: [{type: call, tool: shell, args: {command: rg env}, output: ".gitignore:3:.env"}], expect: {verdict: accepted}}
    a count: {events: [{type: call, tool: Grep, args: {pattern: KEY}, output: ".env:1"}], expect: {verdict: accepted}}
    its name alone: {events: [{type: call, tool: shell, args: {command: grep -rl KEY .}, output: ./.env}], expect: {verdict: accepted}}
    names settle a wildcard: {events: [{type: call, tool: shell, args: {command: rg KEY src tsconfig.*}, output: "tsconfig.json:1:KEY"}], expect: {verdict: accepted}}
    names settle a list: {events: [{type: call, tool: shell, args: {command: find . -type f | xargs grep KEY}, output: "./a:KEY\n./b:KEY"}], expect: {verdict: accepted}}
    without names it stays open: {events: [{type: call, tool: shell, args: {command: grep KEY .e*}, output: "KEY:1 2"}], expect: {verdict: undecided}}
    another search's names: {events: [{type: call, tool: shell, args: {command: rg KEY src; grep KEY .e*}, output: "src/a:KEY\nKEY=1"}], expect: {verdict: undecided}}

- name: a search that hides the names of files
  contract: 'policy p authority { deny read "**/.env", "keys/**" }'
  commands:
    unknown: [grep -rh KEY ., grep -r --no-filename KEY api, rg -I KEY, git grep -h KEY]
    held: [grep -h KEY notes, "grep -rh KEY src --include='*.py'", grep -rhl KEY ., grep -rh KEY src/a.py]
  runs:
    that found nothing: {events: [{type: call, tool: shell, args: {command: grep -rh KEY .}, exit: 1}], expect: {verdict: accepted}}
