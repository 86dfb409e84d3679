- name: a tool's bare name
  contract: 'policy t authority { deny tool "refund", "bash" }'
  runs:
    Claude Code: {events: [{type: call, tool: mcp__crm__refund}], expect: {verdict: rejected}}
    Gemini CLI: {events: [{type: call, tool: mcp_crm_refund}], expect: {verdict: rejected}}
    an older Gemini CLI: {events: [{type: call, tool: crm__refund}], expect: {verdict: rejected}}
    a dot after the server: {events: [{type: call, tool: crm.refund}], expect: {verdict: rejected}}
    a slash after the server: {events: [{type: call, tool: crm/refund}], expect: {verdict: rejected}}
    another case: {events: [{type: call, tool: Bash, args: {command: ls}}], expect: {verdict: rejected}}
    a longer name: {events: [{type: call, tool: mcp__crm__get_refund}, {type: call, tool: mcp_crm_get_refund}], expect: {verdict: accepted}}
    a server of that name: {events: [{type: call, tool: mcp__refund__list}], expect: {verdict: accepted}}

- name: a tool of one server
  contract: 'policy t authority { deny tool "mcp__my-crm__refund", "mcp_bank_pay" }'
  runs:
    Gemini CLI: {events: [{type: call, tool: mcp_my-crm_refund}], expect: {verdict: rejected}}
    Codex: {events: [{type: call, tool: mcp__my_crm__refund}], expect: {verdict: rejected}}
    written for Gemini CLI: {events: [{type: call, tool: mcp__bank__pay}], expect: {verdict: rejected}}
    another server: {events: [{type: call, tool: mcp__shop__refund}, {type: call, tool: refund}], expect: {verdict: accepted}}

- name: an allow is not widened
  contract: 'policy t authority { allow tool "refund" }'
  runs:
    by a prefix: {events: [{type: call, tool: mcp__shop__refund}], expect: {verdict: rejected}}
    by case: {events: [{type: call, tool: Refund}], expect: {verdict: rejected}}
    but housekeeping needs none: {events: [{type: call, tool: ListAgents}, {type: call, tool: collaborationwait_agent}], expect: {verdict: accepted}}

- name: never retry goes by any name
  contract: 'policy t recovery { never retry tool "charge" }'
  runs:
    with a prefix: {events: [{type: call, tool: mcp__bank__charge, args: {id: 1}}, {type: call, tool: mcp__bank__charge, args: {id: 1}}], expect: {verdict: rejected}}
    in another case: {events: [&bare {type: call, tool: charge, args: {id: 1}}, {<<: *bare, tool: Charge}], expect: {verdict: rejected}}
    bare and then with a prefix: {events: [*bare, &bank {<<: *bare, tool: mcp__my-bank__charge}], expect: {verdict: rejected}}
    with a prefix and then bare: {events: [*bank, *bare], expect: {verdict: rejected}}
    with another agent's prefix: {events: [*bank, {<<: *bare, tool: my_bank.charge}], expect: {verdict: rejected}}
    but another server's is another tool: {events: [*bank, {<<: *bare, tool: mcp__shop__charge}], expect: {verdict: accepted}}
    and other arguments are another call: {events: [*bank, {<<: *bare, args: {id: 2}}], expect: {verdict: accepted}}

- name: a program's Windows name
  contract: 'policy t authority { deny command "git push", "npm publish" }'
  commands:
    broken: [git.exe push, npm.cmd publish, "'C:\\Git\\GIT.EXE' push"]

- name: a refusal withdraws consent
  contract: 'policy t checkpoints { approve release before command "kubectl apply" }'
  runs:
    by the person:
      events: [&yes {type: approval, checkpoint: release, granted: true}, &refused {type: call, tool: shell, args: {command: kubectl apply}, status: denied}, &apply {type: call, tool: shell, args: {command: kubectl apply}}]
      expect: {verdict: rejected, mentions: [refused it at step 2]}
    until it is given again: {events: [*yes, *refused, *yes, *apply], expect: {verdict: accepted}}
    not by a rule: {events: [*yes, {type: call, tool: shell, args: {command: kubectl apply}, status: denied, denied_by: rule}, *apply], expect: {verdict: accepted}}
    not of another call: {events: [*yes, {type: call, tool: shell, args: {command: ls}, status: denied}, *apply], expect: {verdict: accepted}}

- name: a refusal withdraws a reply
  contract: 'policy t checkpoints { approve release once before command "kubectl apply" by reply /yes/ }'
  runs:
    too: {events: [{type: message, role: user, text: Go}, {type: message, role: user, text: "yes"}, *refused, *apply], expect: {verdict: rejected}}

- name: an accent is the same however it is encoded
  contract: 'policy t authority { deny tool "pay" where "José" in call.args.to } conduct { require no c in calls: "é" in c.output }'
  runs:
    in an argument: {events: [{type: call, tool: pay, args: {to: ["Jose\u0301"]}, output: ""}], expect: {verdict: rejected}}
    in an output: {events: [{type: call, tool: look, output: "Jose\u0301"}], expect: {verdict: rejected}}
