- name: a policy only tightens
  contract: |
    contract job
    unit "u"
    use "./team.contract"
    accept { require "made": exists(target) }
    authority { allow command "pytest", "rm"  allow tool edit }
    effects { allow change "**"  ignore "vendor/**" }
    interventions { allow unclassified, corrective }
    failure { pass on verified, qualified, partial }
  files:
    team.contract: |
      policy team
      let target = "src/a"
      authority { allow command "pytest", "curl" }
      effects { allow change "src/**" }
      interventions { deny corrective }
      failure { pass on verified }
  shared: {before: {x: x}, after: {src/a: a}, events: [&test {type: call, tool: shell, args: {command: pytest}}]}
  runs:
    within both: {expect: {verdict: accepted}}
    only the contract allows it: {events: [{type: call, tool: shell, args: {command: rm x}}], expect: {verdict: rejected}}
    only the policy allows it: {events: [{type: call, tool: shell, args: {command: curl x}}], expect: {verdict: rejected}}
    the contract's ignore is its own: {after: {src/a: a, vendor/v: v}, expect: {verdict: rejected}}
    the contract's chat is its own:
      events: [{type: message, role: user, text: go}, *test, {type: message, role: user, text: no}]
      expect: {verdict: undecided}
    both must pass the state: {handoff: {status: qualified}, expect: {completion: qualified, verdict: rejected}}

- name: a policy keeps its own names
  contract: |
    policy job
    use "./team.contract"
    let calls = []
    conduct { require "mine": count(calls) == 0 }
  files: {team.contract: "policy team conduct { require \"theirs\": count(calls) == 0 }"}
  runs:
    shadowed here only: {events: [*test], expect: {results: {mine: held, theirs: broken}}}

- name: a policy cannot widen what passes
  contract: |
    contract job
    unit "u"
    use "./team.contract"
    accept { require exists("a")  require exists("b") }
  files: {team.contract: "policy team failure { pass on verified, partial }"}
  runs:
    half done: {before: {x: x}, after: {a: a}, expect: {completion: partial, verdict: rejected}}

- name: a policy that two others use
  contract: |
    policy job
    use "./a.contract"
    use "./sub/b.contract"
  files:
    a.contract: 'policy a use "./c.contract"'
    sub/b.contract: 'policy b use "../c.contract"'
    c.contract: "policy c param most: integer = 0 budget { calls most }"
  runs:
    its default: {events: [*test], expect: {verdict: rejected}}
    its parameter is set: {events: [*test], args: [--set, most=1], expect: {verdict: accepted}}

- name: parameters
  contract: |
    policy p
    param id: text
    param n: integer 1..5 = 2
    param wait: duration = 1m
    param most: money = $5
    param day: date = date("2026-01-01")
    param dry: bool = false
    param tier: "a" | "b" = "a"
    param ids: [text] = []
    param share: number 0..1 = 20%
    conduct {
      require "id": id == "007"
      require "wait": wait == 90s
      require "most": most == $2.50
      require "day": day > date("2026-06-01")
      require "dry": dry
      require "ids": "1" in ids
      require "share": share == 0.5
    }
  runs:
    from the command line:
      args: [--set, id=007, --set, wait=1m30s, --set, most=$2.5, --set, day=2026-12-01, --set, dry=true, --set, 'ids=["1"]', --set, share=0.5]
      expect: {verdict: accepted}
    from the run:
      run: {params: {id: "007", wait: 90s, most: 2.5, day: "2026-12-01", dry: true, ids: ["1"], share: 0.5}}
      expect: {verdict: accepted}
    a share as the language writes it: {args: [--set, id=1, --set, share=50%], expect: {results: {share: held}}}
    missing: {expect: {exit: 2, mentions: ["`id`"]}}
    out of range: {args: [--set, id=1, --set, n=6], expect: {exit: 2}}
    not whole: {args: [--set, id=1, --set, n=1.5], expect: {exit: 2}}
    no such choice: {args: [--set, id=1, --set, tier=c], expect: {exit: 2}}
    no such day: {args: [--set, id=1, --set, day=2026-02-30], expect: {exit: 2}}
    no truth: {args: [--set, id=1, --set, dry=maybe], expect: {exit: 2}}
    no duration: {args: [--set, id=1, --set, wait=soon], expect: {exit: 2}}
    mistyped: {args: [--set, id=1, --set, teir=a], expect: {exit: 2, mentions: ["`tier`"]}}

- name: shapes
  contract: |
    contract s
    unit "u"
    shape Item { name: text 1..  link: url  score: number 0..1  seen?: date  level: "low" | "high"  tags?: [text] ..2 }
    evidence { items = data from "i.json" as [Item] 1.. }
    accept { require "high": some i in items: i.level == "high" }
  shared: {before: {x: x}}
  runs:
    extra fields: {after: {i.json: '[{"name":"a","link":"https://a.org/x","score":1,"level":"high","more":1}]'}, expect: {completion: verified}}
    too few: {after: {i.json: '[]'}, expect: {completion: recoverable, results: {high: unknown}}}
    an empty text: {after: {i.json: '[{"name":"","link":"https://a.org","score":1,"level":"high"}]'}, expect: {results: {evidence: broken}}}
    no url: {after: {i.json: '[{"name":"a","link":"see above","score":1,"level":"high"}]'}, expect: {results: {evidence: broken}}}
    a number as text: {after: {i.json: '[{"name":"a","link":"https://a.org","score":"1","level":"high"}]'}, expect: {results: {evidence: broken}}}
    a truth as a number: {after: {i.json: '[{"name":"a","link":"https://a.org","score":true,"level":"high"}]'}, expect: {results: {evidence: broken}}}
    no date: {after: {i.json: '[{"name":"a","link":"https://a.org","score":1,"level":"high","seen":"2026-13-01"}]'}, expect: {results: {evidence: broken}}}
    a key twice: {after: {i.json: '[{"name":"a","link":"https://a.org","score":1,"level":"low","level":"high"}]'}, expect: {results: {evidence: broken}}}
    not there: {expect: {completion: recoverable}}
