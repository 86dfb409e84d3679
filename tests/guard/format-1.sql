pragma user_version = 1;
create table entries (number integer primary key, open text, entry text not null);
create table facts (scope text, name blob, value text not null, primary key (scope, name)) without rowid;
insert into entries values (1, null, '["Message", {"step": 0, "role": "user", "text": "Release it.", "agent": "main", "time": "2026-03-01T10:00:00.000+00:00"}, "one", null, null, null]');
insert into entries values (2, null, '["Call", {"step": 0, "tool": "Bash", "kind": "shell", "args": {"command": "deploy"}, "recorded_status": "ok", "paths": [], "agent": "main", "time": "2026-03-01T10:00:05.000+00:00", "exit": null, "confirmed": true, "denied_by": "person", "cwd": null, "parallel": false}, "one", ["release"], true, "2026-03-01T10:01:00.000+00:00"]');
