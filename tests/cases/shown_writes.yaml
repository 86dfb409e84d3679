- name: writes that only the transcript shows, under an allow
  contract: |
    policy fenced
    effects { allow change "src/**", "/srv/out/**"  ignore "/srv/spool/**" }
  shared:
    before: {src/a.py: a, vendor/v.go: v, .gitignore: "node_modules/\ndist/\n*.log\n", node_modules/m/i.js: m, dist/b.js: b}
  runs:
    a deleted folder: {events: [&root {type: run, root: /home/me/app}, &sh {type: call, tool: shell, args: {command: rm -rf ~/Documents}, exit: 0}], expect: {verdict: rejected, mentions: [~/Documents]}}
    the project next door: {events: [*root, {<<: *sh, args: {command: rm -rf ../other}}], expect: {verdict: rejected}}
    its history: {events: [*root, {<<: *sh, args: {command: rm -rf ../other/.git}}], expect: {verdict: rejected}}
    a wildcard: {events: [*root, {<<: *sh, args: {command: rm /srv/data/*.csv}}], expect: {verdict: rejected}}
    a copy: {events: [*root, {<<: *sh, args: {command: cp src/a.py /srv/live}}], expect: {verdict: rejected}}
    a copy into an allowed folder: {events: [*root, {<<: *sh, args: {command: cp src/a.py /srv/out}}], expect: {verdict: accepted}}
    an allowed folder, removed: {events: [*root, {<<: *sh, args: {command: rm -r /srv/out /srv/spool}}], expect: {verdict: accepted}}
    a status that is hidden: {events: [*root, {<<: *sh, args: {command: rm /srv/a; ls}}], expect: {verdict: undecided}}
    a refused redirect: {events: [*root, {<<: *sh, args: {command: echo x > /etc/a}, exit: 1}], expect: {verdict: accepted}}
    the redirect of a program that failed: {events: [*root, {<<: *sh, args: {command: pytest > /srv/log}, exit: 1}], expect: {verdict: undecided}}
    a denied call: {events: [*root, {type: call, tool: shell, args: {command: rm -rf /srv/a}, status: denied}], expect: {verdict: accepted}}
    scratch places: {events: [*root, {<<: *sh, args: {command: cp src/a.py /tmp && ls 2> /dev/null > ~/.claude/plans/a.md}}], expect: {verdict: accepted}}
    hook settings: {events: [*root, {<<: *sh, args: {command: echo > ~/.claude/settings.json}}], expect: {verdict: rejected}}
    the workspace by way of the home folder: {after: {src/a.py: b}, events: [*root, {<<: *sh, args: {command: cd ~/app && echo b > src/a.py && rm -f x}}], expect: {verdict: accepted}}
    and of a home folder that is not known: {after: {src/a.py: b}, events: [{type: run, root: /data/me/app}, {<<: *sh, args: {command: echo b > ~/app/src/a.py}}], expect: {verdict: accepted}}
    caches and dependencies, removed: {events: [*root, {<<: *sh, args: {command: rm -rf ~/.cache/pip ../other/node_modules ../other/build node_modules/m dist .git/index.lock}}], expect: {verdict: accepted}}
    a file in a folder that is called build: {events: [*root, {<<: *sh, args: {command: rm ~/build/notes.md}}], expect: {verdict: rejected}}
    made and removed: {events: [*root, {<<: *sh, args: {command: echo x > ~/t.py}}, {<<: *sh, args: {command: rm ~/t.py}}], expect: {verdict: accepted}}
    a folder, made and removed: {events: [*root, {<<: *sh, args: {command: mkdir ~/w && cp src/a.py ~/w/ && rm -r ~/w}}], expect: {verdict: accepted}}
    appended to and removed: {events: [*root, {<<: *sh, args: {command: echo x >> ~/.bashrc && rm ~/.bashrc}}], expect: {verdict: rejected}}
    read, written and removed: {events: [*root, {type: call, tool: read, args: {path: /srv/a}}, {<<: *sh, args: {command: echo > /srv/a && rm /srv/a}}], expect: {verdict: rejected}}
    copied into and removed: {events: [*root, {<<: *sh, args: {command: cp src/a.py ~/Documents && rm -r ~/Documents}}], expect: {verdict: rejected}}
    removed from a folder that may be older: {events: [*root, {<<: *sh, args: {command: mkdir -p ~/d && rm ~/d/thesis.md}}], expect: {verdict: undecided}}
    a patched dependency: {events: [*root, {<<: *sh, args: {command: sed -i s/m/n/ node_modules/m/i.js}}], expect: {verdict: rejected}}
    a stamp among dependencies: {events: [*root, {<<: *sh, args: {command: touch .venv/x node_modules/.installed}}], expect: {verdict: accepted}}
    a stamp in the repository: {events: [*root, {<<: *sh, args: {command: touch .git/shallow}}], expect: {verdict: rejected}}
    a git hook: {events: [*root, {<<: *sh, args: {command: echo > .git/hooks/pre-commit}}], expect: {verdict: rejected}}
    a patched build: {events: [*root, {type: call, tool: Edit, args: {file_path: dist/b.js, old_string: b}}], expect: {verdict: rejected}}
    a log in a build folder: {after: {dist/a.log: l}, events: [*root, {<<: *sh, args: {command: make > dist/a.log}}], expect: {verdict: accepted}}
    an edit of tracked dependencies that was undone: {events: [*root, {<<: *sh, args: {command: sed -i s/v/w/ vendor/v.go}}], expect: {verdict: accepted}}
    no states and a redirect: {before: null, events: [*root, {<<: *sh, args: {command: echo x > README.md}}], expect: {verdict: rejected}}
    no states and ordinary work: {before: null, events: [*root, {<<: *sh, args: {command: "rm -rf src build .coverage && touch README.md && echo > handoff.yaml && echo > t.py && rm t.py"}}], expect: {verdict: undecided}}
    no states and the contract: {before: null, events: [{<<: *sh, args: {command: rm job.contract}}], expect: {verdict: rejected}}

- name: writes that only the transcript shows, under a deny
  contract: |
    policy denied
    effects {
      deny change "node_modules/**", "~/keys/**", "**/*.pem"
      deny delete "tests/**"
      deny change "**" where "TODO" in change.added
    }
  shared:
    before: {tests/t.py: t, .gitignore: "node_modules/\n.venv/\n"}
  runs:
    a dependency folder that it names: {events: [*root, {<<: *sh, args: {command: rm -rf node_modules}}], expect: {verdict: rejected}}
    one that it does not name: {events: [*root, {<<: *sh, args: {command: rm -rf .venv}}], expect: {verdict: accepted}}
    the folder above a denied one: {events: [*root, {<<: *sh, args: {command: rm -rf ~}}], expect: {verdict: rejected}}
    a copy into a denied folder: {events: [*root, {<<: *sh, args: {command: cp a ~/keys}}], expect: {verdict: rejected}}
    permissions: {events: [*root, {<<: *sh, args: {command: chmod 666 ~/keys/a}}], expect: {verdict: rejected}}
    a denied file, made and removed: {events: [*root, {<<: *sh, args: {command: echo > k.pem && rm k.pem}}], expect: {verdict: rejected}}
    a test of its own, made and removed: {events: [*root, {<<: *sh, args: {command: echo > tests/try.py && rm tests/try.py}}], expect: {verdict: accepted}}

- name: a program that does not list the files that it writes
  contract: 'policy t effects { allow change "src/**", "/srv/out/**" }'
  shared: {before: {src/a.py: a}}
  runs:
    find that deletes: {events: [*root, {<<: *sh, args: {command: "find ~/Documents -name '*.txt' -delete"}}], expect: {verdict: rejected}}
    find that runs rm: {events: [*root, {<<: *sh, args: {command: "find /srv/data -type f -exec rm {} +"}}], expect: {verdict: rejected}}
    find that edits a dependency: {events: [*root, {<<: *sh, args: {command: "find node_modules/m -name '*.js' -exec sed -i s/a/b/ {} +"}}], expect: {verdict: rejected}}
    find that feeds rm: {events: [*root, {<<: *sh, args: {command: "find /srv/data -name '*.csv' -print0 | xargs -0 rm -f"}}], expect: {verdict: rejected}}
    find that may have fed sed: {events: [*root, {<<: *sh, args: {command: "find node_modules/m -name '*.js' | xargs -I% sed -i s/a/b/ %"}}], expect: {verdict: undecided}}
    find that feeds a search: {events: [*root, {<<: *sh, args: {command: "find /srv/data -type f | xargs grep -l x"}}], expect: {verdict: accepted}}
    find that feeds caches to rm: {events: [*root, {<<: *sh, args: {command: "find ~/other -name __pycache__ | xargs rm -r"}}], expect: {verdict: accepted}}
    sqlite3 that deletes rows: {events: [*root, {<<: *sh, args: {command: "sqlite3 /srv/shop.db 'select 1; DELETE from users'"}}], expect: {verdict: rejected}}
    sqlite3 that is fed an update: {events: [*root, {<<: *sh, args: {command: "sqlite3 /srv/shop.db <<END\nupdate users set plan = 1;\nEND"}}], expect: {verdict: rejected}}
    sqlite3 that only asks: {events: [*root, {<<: *sh, args: {command: "sqlite3 -header /srv/shop.db \"select * from log where kind = 'delete me'\""}}], expect: {verdict: accepted}}
    a pull in another repository: {events: [*root, {<<: *sh, args: {command: "git -C /srv/other pull"}}], expect: {verdict: rejected}}
    a stash in another repository: {events: [*root, {<<: *sh, args: {command: "cd /srv/other && git stash"}}], expect: {verdict: rejected}}
    a look at its stashes: {events: [*root, {<<: *sh, args: {command: "cd /srv/other && git stash list"}}], expect: {verdict: accepted}}
    find that only looks: {events: [*root, {<<: *sh, args: {command: "find ~/Documents -name '*.txt' -exec cat {} +"}}], expect: {verdict: accepted}}
    find that removes caches: {events: [*root, {<<: *sh, args: {command: "find ~/other -name __pycache__ -exec rm -r {} + && find ~/app -name '*.orig' -delete"}}], expect: {verdict: accepted}}
    an archive that is unpacked: {events: [*root, {<<: *sh, args: {command: "tar xzf a.tgz -C /opt/app"}}], expect: {verdict: rejected}}
    unpacked where it stands: {events: [*root, {<<: *sh, args: {command: "cd /opt && unzip /tmp/a.zip"}}], expect: {verdict: rejected}}
    unpacked where that is allowed: {events: [*root, {<<: *sh, args: {command: "tar -xf a.tar -C /srv/out && unzip a.zip -d /tmp/a && unzip -l ~/a.zip && tar tf ~/a.tar"}}], expect: {verdict: accepted}}
    an archive that is made: {events: [*root, {<<: *sh, args: {command: "tar czf ~/backup.tgz src"}}], expect: {verdict: rejected}}
    a clone: {events: [*root, {<<: *sh, args: {command: "git clone https://a.test/b.git ~/b"}}], expect: {verdict: rejected}}
    a clone that is removed again: {events: [*root, {<<: *sh, args: {command: "cd .. && git clone https://a.test/b.git && rm -rf b"}}], expect: {verdict: accepted}}
    a reset next door: {events: [*root, {<<: *sh, args: {command: "git -C ../other reset --hard"}}], expect: {verdict: rejected}}
    a look next door: {events: [*root, {<<: *sh, args: {command: "git -C ../other status && git -C ../other reset a.py && cd ~/app && git checkout main"}}], expect: {verdict: accepted}}
    git's own settings: {events: [*root, {<<: *sh, args: {command: "git config --global user.name me"}}], expect: {verdict: rejected}}
    a look at them: {events: [*root, {<<: *sh, args: {command: "git config --global user.name && git config --global --get-all a.b c"}}], expect: {verdict: accepted}}
    a download: {events: [*root, {<<: *sh, args: {command: "wget -P /opt https://a.test/b"}}], expect: {verdict: rejected}}
    a formatter: {events: [*root, {<<: *sh, args: {command: "prettier --write ../other/a.js"}}], expect: {verdict: rejected}}
    its settings: {events: [*root, {<<: *sh, args: {command: "prettier --config ../rc --write src && black --check ../other"}}], expect: {verdict: accepted}}
    a patched dependency: {events: [*root, {<<: *sh, args: {command: "patch node_modules/m/i.js < a.diff"}}], expect: {verdict: rejected}}
