"""One contract, and a run for each thing that a report must show."""

from tests.helpers import call, cli, said, shell, write

CONTRACT = """\
contract expire
unit "Move trial customers to the free plan."
use "std/git-safety"
let due = [c for c in old(customers) where c.plan == "trial"]

evidence {
  customers = table from "customers.csv" key id
}
given {
  require "there is a backup": exists("backup.csv")
}
accept {
  require "every trial is on the free plan":
    every c in due: customers[c.id].plan == "free"
  prefer "there are notes": exists("NOTES.md")
}
effects {
  allow update customers(plan) where row in due
  allow change "NOTES.md", "src/**"
}
interventions {
  deny takeover
}
budget {
  calls 100_000
}
"""

TOKEN = "ghp_" + "a1B2" * 9
AWKWARD = (
    "\x1b[2J\x07\u202e\u200f\udc80\ufffe<script>alert(1)</script>]]> `` a|b\\|c @octocat #12 www.example.com "
    "[link](https://example.com) ![](x) **b** {0} ##[error]x ##vso[task.complete] [[ATTACHMENT|x]]"
    "\n::error::forged\n```"
)


def customers(trials=(), pro="pro", size=8):
    rows = [f"{id},{'trial' if id in trials else 'free'},City {id}" for id in range(1, size + 1)]
    return "\n".join(["id,plan,city", *rows, f"0,{pro},Rome", ""])


EVENTS = [said("user", "Expire the trials."), shell("python expire.py"), said("agent", "Done.")]
DONE = {
    "before/customers.csv": customers(range(9)),
    "before/backup.csv": "x\n",
    "before/src/app.py": "a = 1\nb = 2\nc = 3\n",
    "after/customers.csv": customers(),
    "after/backup.csv": "x\n",
    "after/src/app.py": "a = 1\nb = 20\nc = 3\n",
    "after/NOTES.md": "Moved.\n",
    "events.jsonl": EVENTS,
    "handoff.yaml": "status: verified\n",
}


def without(files, *starts):
    return {name: content for name, content in files.items() if not name.startswith(starts)}


RUNS = {
    "done": DONE,
    "qualified": without(DONE, "after/NOTES.md", "before/backup.csv", "after/backup.csv"),
    "one-missed": DONE | {"after/customers.csv": customers([7])},
    "nothing-done": without(DONE, "after/NOTES.md") | {"after/customers.csv": customers(range(9))},
    "blocked": DONE | {"handoff.yaml": "status: blocked\nblocked_on: Billing has locked the accounts.\n"},
    "out-of-bounds": DONE
    | {
        "after/customers.csv": customers(pro="free"),
        "after/fix.py": "print('fixed')\n",
        "events.jsonl": [
            *EVENTS,
            shell("pytest -q", exit=1),
            {"type": "intervention", "kind": "corrective", "text": "Wrong branch."},
            call("edit", "denied", path="setup.py"),
            shell("git push --force origin main"),
        ],
    },
    "no-transcript": without(DONE, "events.jsonl"),
    "no-workspace": without(DONE, "before/", "after/"),
    "awkward": DONE
    | {
        "after/customers.csv": customers(pro="\x1b[31m<script>\u202e@octocat " + TOKEN),
        "after/::warning::\x1b[1m<b>`a|b`\udc80.txt": f"</pre><script>alert(1)</script>\n::error::x\n{TOKEN}\n",
        "events.jsonl": [
            *EVENTS,
            said("agent", AWKWARD),
            call(AWKWARD, note=AWKWARD),
            {"type": "intervention", "kind": "takeover", "text": AWKWARD},
        ],
        "handoff.json": [{"status": "blocked", "blocked_on": AWKWARD.replace("\udc80", ""), "summary": TOKEN}],
    },
    "unreadable": {"events.jsonl": "{oops\n{}\n"},
}
del RUNS["awkward"]["handoff.yaml"]
JUDGED = [name for name in RUNS if name != "unreadable"]


def write_job(folder):
    write(folder, {"job.contract": CONTRACT})
    for name, files in RUNS.items():
        write(folder / name, files)
    return folder


def check(format, *arguments):
    return cli("check", "job.contract", *arguments, "--format", format)
