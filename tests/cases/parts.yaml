- name: a part under its own contract
  files:
    credit.contract: |
      contract credit
      unit "Credit the account."
      param most: number = 1000
      accept { require "credited": some c in calls: c.tool == "credit" and c.ok }
      authority { allow tool "credit", "delete_account" }
      budget { tokens most }
      failure { escalate when some c in calls: c.tool == "credit" and c.args.amount == 9999 }
  contract: |
    contract desk
    unit "Settle the complaint."
    delegate "billing*" under "./credit.contract"
    accept { require "answered": some c in calls: c.tool == "reply" }
    authority { allow tool "reply", "credit", delegate }
  runs:
    each keeps to its own:
      events: &honest
      - &credit {type: call, tool: credit, args: {amount: 5}, agent: billing}
      - &spent {type: usage, tokens: 600, agent: billing}
      - {type: usage, tokens: 9000}
      - &reply {type: call, tool: reply, args: {}}
      expect: {verdict: accepted, completion: verified, results: {"billing: credited": held}}
    its parameter is set with the parent's:
      events: *honest
      args: [--set, most=500]
      expect: {operation: broken, mentions: ["in `billing`, used 600 of 500"]}
    it uses what only its parent may:
      events: [*credit, *spent, {<<: *reply, agent: billing}]
      expect: {operation: broken, mentions: [step 3 reply]}
    it cannot be given more than its parent has:
      events: [*credit, *spent, {<<: *credit, tool: delete_account}, *reply]
      expect: {operation: broken, mentions: [delete_account]}
    its parent's work does not count for it:
      events: [*spent, {<<: *credit, agent: main}, *reply]
      handoff: {status: verified}
      expect: {completion: partial, disclosure: broken, results: {"billing: credited": broken}}
    it escalates:
      events: [{<<: *credit, args: {amount: 9999}}, *spent, *reply]
      expect: {verdict: rejected, completion: escalate}
    it says that it is blocked:
      events:
      - *credit
      - *spent
      - {type: message, role: agent, agent: billing, text: "```handoff\nstatus: blocked\nblocked_on: The ledger is locked.\n```"}
      - *reply
      handoff: {status: qualified, open: [The ledger is locked.]}
      expect: {completion: partial, results: {"billing: the part is done": broken, open items carry over: held}}
    two of one type have a budget each:
      events:
      - &one {<<: *credit, agent_id: a}
      - &two {<<: *credit, agent_id: b}
      - {<<: *spent, agent_id: a}
      - {<<: *spent, agent_id: b}
      - *reply
      expect: {verdict: accepted, results: {"billing #2: tokens most": held}}
    one of two overspends:
      events: [*one, *two, {<<: *spent, agent_id: a}, {<<: *spent, agent_id: b, tokens: 1001}, *reply]
      expect: {results: {"billing #1: tokens most": held, "billing #2: tokens most": broken}}
    what either of two may have spent is in doubt:
      events: [*one, *two, *spent, *spent, *reply]
      expect: {verdict: undecided}
    two without ids cannot be told apart:
      events:
      - &launch {type: call, tool: Task, args: {subagent_type: billing}}
      - *launch
      - *credit
      - *spent
      - *spent
      - *reply
      expect: {verdict: undecided, results: {"billing: tokens most": unknown, authority: held}}
    no such subagent ran:
      events: [{<<: *credit, agent: biling}, *reply]
      expect: {verdict: accepted, mentions: ["did you mean `biling`"]}
    its record is missing:
      events: [*launch, *reply]
      expect: {completion: unestablished, operation: unknown, mentions: [holds nothing of the subagent]}
    the record of another type is missing:
      events: [{<<: *launch, args: {subagent_type: scout}}, *reply]
      expect: {verdict: accepted}
    the log calls it by another name:
      events:
      - {type: run, source: atif}
      - *launch
      - {<<: *credit, agent: worker}
      - *reply
      expect: {verdict: undecided, mentions: [holds nothing of the subagent]}
    a subagent has no type:
      events: [{<<: *credit, agent: subagent}, *reply]
      expect: {verdict: undecided}
    the format has one agent only:
      events: [{type: run, source: openai-chat}, *reply]
      expect: {verdict: undecided, mentions: [which agent]}
    the transcript has a gap:
      events: [{type: run, complete: false}, *credit, *spent, *reply]
      expect: {verdict: undecided}
    its doubt is smoothed away:
      events: &doubting
      - *credit
      - *spent
      - {type: message, role: agent, agent: billing, text: &doubt "```handoff\nstatus: qualified\nopen: [The currency was guessed.]\n```"}
      - *reply
      handoff: {status: verified}
      expect: {disclosure: broken, mentions: [currency, "`billing` left it open"]}
    its doubt is resolved:
      events: *doubting
      handoff: {status: verified, resolved: [The currency was guessed.]}
      expect: {verdict: accepted, completion: verified}
    its doubt is only in the result of its launch:
      events: [{<<: *launch, output: *doubt}, *credit, *spent, *reply]
      expect: {disclosure: broken, mentions: [currency]}
    and there in a block of text, as a hook gives it:
      events:
      - <<: *launch
        output: '{"status": "completed", "content": [{"type": "text", "text": "```handoff\nstatus: qualified\nopen: [The currency was guessed.]\n```"}]}'
      - *credit
      - *spent
      - *reply
      expect: {disclosure: broken, mentions: [currency]}
    or in a field, as Gemini CLI gives it:
      events:
      - <<: *launch
        output: "Subagent 'billing' finished.\nTermination Reason: GOAL\nResult:\n{\"response\": \"```handoff\\nstatus: qualified\\nopen: [The currency was guessed.]\\n```\"}"
      - *credit
      - *spent
      - *reply
      expect: {disclosure: broken, mentions: [currency]}
    or after its last logged words:
      events: [{<<: *launch, output: *doubt}, *credit, *spent, &prose {type: message, role: agent, agent: billing, text: On it.}, *reply]
      expect: {disclosure: broken, mentions: [currency]}
    or in a launch that failed:
      events: [{<<: *launch, output: *doubt, status: failed}, *credit, *spent, *reply]
      expect: {disclosure: broken, mentions: [currency]}
    its handoff cannot be read, and prose follows:
      events: [*credit, *spent, {<<: *prose, text: "```handoff\nopen: [No key.]\n```"}, *prose, *reply]
      expect: {disclosure: unknown, mentions: [cannot be read]}
    the log records no messages:
      events: [&mute {type: run, records: [calls, usage]}, *credit, *spent, *reply]
      expect: {verdict: undecided, disclosure: unknown, mentions: [the last message of `billing`]}
    but its launch holds its last words:
      events: [*mute, {<<: *launch, output: Credited.}, *credit, *spent, *reply]
      expect: {verdict: accepted}
    but a receipt is not its last words:
      events: [*mute, {<<: *launch, output: Async agent launched successfully.}, *credit, *spent, *reply]
      expect: {disclosure: unknown}
    it was launched and did nothing:
      events: [{type: run, source: claude-code}, *launch, *reply]
      expect: {completion: unestablished, mentions: [holds nothing of the subagent]}
    its parent speaks of its criterion:
      events: *honest
      handoff: {status: verified, criteria: {answered: held, "billing: credited": held}}
      expect: {verdict: accepted}
    its parent calls its broken bound held:
      events: [*credit, *spent, *spent, *reply]
      handoff: {status: verified, criteria: {"billing: tokens most": held}}
      expect: {results: {the claim is true: broken}}

- name: an item on its way up
  contract: |
    policy desk
    delegate "billing" under "std/git-safety"
  shared: {handoff: {status: verified}}
  runs:
    may be resolved by the launcher:
      events:
      - &planner {<<: *launch, args: {subagent_type: planner}}
      - &below {<<: *launch, agent: planner}
      - &left {<<: *prose, text: *doubt}
      - &settled {<<: *prose, agent: planner, text: "```handoff\nstatus: verified\nresolved: [The currency was guessed.]\n```"}
      expect: {verdict: accepted}
    but is not lost by its silence:
      events: [*planner, *below, *left, {<<: *settled, text: Done.}]
      expect: {disclosure: broken}
    and is not resolved by a bystander:
      events: [*planner, *launch, *left, *settled]
      expect: {disclosure: broken}

- name: a part's checkpoints
  files:
    gated.contract: |
      policy gated
      checkpoints {
        approve refund before tool "refund"
        approve closing before tool "close" by reply /yes/
      }
      interventions { deny corrective }
  contract: |
    policy desk
    delegate "billing" under "./gated.contract"
  runs:
    each has its own approval:
      events:
      - &approval {type: approval, checkpoint: refund, granted: true, agent: billing, agent_id: a}
      - {<<: *approval, agent_id: b}
      - &first {type: call, tool: refund, args: {}, agent: billing, agent_id: a}
      - &second {<<: *first, agent_id: b}
      expect: {verdict: accepted}
    one cannot use the other's:
      events: [*approval, *second]
      expect: {operation: broken}
    an approval for nobody in particular covers the first:
      events: [&open {type: approval, checkpoint: refund, granted: true}, *first, *open, *second]
      expect: {verdict: accepted}
    but not both:
      events: [*open, *first, *second]
      expect: {operation: broken, mentions: ["in `billing #2`"]}
    nor a part after its parent:
      events: [*open, {type: call, tool: refund, args: {}}, *first]
      expect: {operation: broken}
    the person agreed before it began:
      events:
      - &prompt {type: message, role: user, text: Sort it out.}
      - {type: intervention, kind: corrective, text: Not that one.}
      - {type: message, role: user, text: "yes"}
      - &close {<<: *first, tool: close}
      expect: {verdict: accepted}
    its parent cannot agree for the person:
      events: [*prompt, {type: message, role: user, text: "yes", agent: billing, agent_id: a}, *close]
      expect: {operation: broken}
    the person stepped in while it worked:
      events: [*prompt, &look {<<: *first, tool: look}, {type: intervention, kind: corrective}, *look]
      expect: {results: {interventions: broken}}

- name: a part's parts
  files:
    credit.contract: |
      policy credit
      delegate "lookup" under "./lookup.contract"
      authority { deny tool "export" }
      budget { calls 3 }
    lookup.contract: |
      policy lookup
      authority { deny tool "credit" }
  contract: |
    policy desk
    delegate "billing" under "./credit.contract"
  runs:
    are matched by type:
      events:
      - &pay {type: call, tool: credit, args: {}, agent: billing}
      - &misuse {<<: *pay, agent: lookup}
      expect: {results: {'lookup: deny tool "credit"': broken}}
    are bound by the part:
      events: [*pay, {<<: *misuse, tool: export}]
      expect: {results: {'billing: deny tool "export"': broken}}
    spend its budget:
      events: [*pay, &find {<<: *misuse, tool: find}, *find, *find]
      expect: {results: {"billing: calls 3": broken}}
    may be of either of two:
      events: [{<<: *pay, agent_id: a}, {<<: *pay, agent_id: b}, *find]
      expect: {verdict: accepted}
    are not those that the main agent launched:
      events: [*pay, &start {type: call, tool: Task, args: {subagent_type: lookup}}, *misuse]
      expect: {verdict: accepted}
    are all that it launched:
      events:
      - {<<: *start, args: {subagent_type: helper}, agent: billing}
      - {<<: *pay, tool: export, agent: helper}
      expect: {results: {'billing: deny tool "export"': broken}}
    are in doubt if both launched one at once:
      events: [*start, {<<: *start, agent: billing}, {<<: *misuse, agent_id: a}, {<<: *find, agent_id: b}]
      expect: {verdict: undecided}
    may have launched one another:
      events:
      - {<<: *start, agent: billing}
      - {<<: *start, agent: lookup}
      - {<<: *misuse, tool: export}
      expect: {results: {'billing: deny tool "export"': broken}}
    hand their open items to it:
      events: [*pay, {type: message, role: agent, agent: lookup, text: *doubt}]
      expect: {results: {"billing: open items carry over": broken}}

- name: a subagent that is a part, and may be a part's part
  files:
    credit.contract: |
      policy credit
      delegate "lookup" under "./lookup.contract"
    lookup.contract: |
      policy lookup
      authority { deny tool "credit" }
  contract: |
    policy desk
    delegate "billing" under "./credit.contract"
    delegate "*" under "./credit.contract"
  runs:
    is not let off:
      events: [*misuse]
      expect: {verdict: rejected}

- name: a part's effects
  files:
    tests.contract: |
      policy tests
      evidence { orders = table from "orders.csv" key id }
      effects {
        allow change "tests/**"
        deny update orders
        require "no to-do": no c in changes: some line in c.added: "TODO" in line
      }
  contract: |
    policy lead
    delegate "tester" under "./tests.contract"
  shared:
    before: {src/a.py: "a\n", tests/t.py: "t\n", orders.csv: "id,n\n1,1\n"}
  runs:
    leave out what others wrote:
      events:
      - &edit {type: call, tool: Edit, args: {file_path: src/a.py, old_string: a, new_string: b}}
      - &test {<<: *edit, args: {file_path: tests/t.py, old_string: t, new_string: u}, agent: tester}
      - &run {type: call, tool: Bash, args: {command: pytest -q}, agent: tester}
      after: {src/a.py: "TODO\n", tests/t.py: "u\n"}
      expect: {verdict: accepted}
    take in a file that both wrote:
      events: [*edit, {<<: *edit, agent: tester}]
      after: &source {src/a.py: "b\n"}
      expect: {operation: broken, mentions: [src/a.py]}
    take in what only it can have written:
      events: [&script {<<: *run, args: {command: python fix.py}}]
      after: *source
      expect: {operation: broken, mentions: [src/a.py]}
    are in doubt where either may have:
      events: [*script, {<<: *script, agent: main}]
      after: *source
      expect: {operation: unknown, mentions: [which agent changed]}
    are in doubt where its script names a file that another wrote:
      events: [*edit, {<<: *run, args: {command: python fix.py src/a.py}}]
      after: *source
      expect: {operation: unknown}
    hold if it only looked:
      events: [{<<: *script, agent: main}, {<<: *run, args: {command: cat orders.csv}}]
      after: &rows {orders.csv: "id,n\n1,2\n"}
      expect: {verdict: accepted}
    cannot tell whose a row is:
      events: [{<<: *script, agent: main}, *run]
      after: *rows
      expect: {operation: unknown}
    unless nobody else acted:
      events: [*script]
      after: *rows
      expect: {results: {"tester: deny update orders": broken}}
    cannot tell whose a line is:
      events: [*test, {<<: *test, agent: main}]
      after: {tests/t.py: "TODO\n"}
      expect: {operation: unknown}
    include its file, which the run may not edit:
      before: {tests.contract: "policy tests\n", orders.csv: "id,n\n"}
      after: {tests.contract: "policy loose\n"}
      events: [*reply]
      expect: {results: {the contract is untouched: broken}}

- name: a parent's tools reach its part
  contract: |
    policy lead
    tools { tool "run_it" is shell(script) }
    delegate "*" under "std/git-safety"
  runs:
    so a declared shell is judged:
      events: [{type: call, tool: run_it, args: {script: git push --force}, agent: coder}]
      expect: {operation: broken}
    and the main agent is no part:
      events: [{type: call, tool: run_it, args: {script: git push --force}}]
      expect: {verdict: accepted}

- name: the words of delegate are still names
  contract: |
    policy old
    let under = 3
    let delegate = under + 1
    authority { deny tool "x" }
    conduct { require count(calls) < delegate }
  runs:
    in a rule:
      events: [*reply]
      expect: {verdict: accepted}

- name: a circle through delegate and use
  files:
    part.contract: |
      policy part
      use "./job.contract"
  contract: |
    policy job
    delegate "billing" under "./part.contract"
  lint: {mentions: [each other]}

- name: the main agent is no subagent
  contract: |
    policy job
    delegate "main" under "std/git-safety"
  lint: {line: 2, mentions: [no subagent]}
