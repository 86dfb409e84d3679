- name: a restored file, without a start
  contract: 'policy p use "std/git-safety"'
  commands:
    broken: [git checkout src/a.py, "echo x > src/b.py; git restore src/a.py", "echo x > src/a.py; git restore ."]
    unknown: ["sed -i s/a/b/ src/a.py; git checkout src/a.py", "cd src; echo x > a.py; git restore a.py"]
  runs:
    a name that the run used as a folder:
      events: [&edit {type: call, tool: edit, args: {path: web/a.js}}, {type: call, tool: shell, args: {command: git checkout web}}]
      expect: {verdict: undecided, mentions: [git switch]}
    any other name is a branch: {events: [*edit, {type: call, tool: shell, args: {command: git checkout we}}], expect: {verdict: accepted}}
