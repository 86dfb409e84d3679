- name: a line that only moved is not new
  contract: |
    policy p
    effects { require "nothing new": no c in changes: some line in c.new: line matches /TODO/ }
  shared:
    before: {a.py: "# TODO\none\ntwo\n"}
  runs:
    within its file:
      after: {a.py: "one\ntwo\n    # TODO\n"}
      expect: {verdict: accepted}
    to another file:
      after: {a.py: null, b.py: "# TODO\n"}
      expect: {verdict: accepted}
    one removal excuses one copy:
      after: {a.py: null, b.py: "# TODO\n", c.py: "# TODO\n"}
      expect: {verdict: rejected}
    a copy is new:
      after: {a.py: "# TODO\none\ntwo\n", b.py: "# TODO\n"}
      expect: {verdict: rejected}

- name: excused failures
  contract: |
    contract c
    unit "Fix."
    param known: [text] = ["t::old"]
    evidence { suite = tests from "r.xml" }
    accept { require excusing(suite, known).ok }
  shared:
    before: {}
  runs:
    only the known one fails:
      after: {r.xml: '<testsuite><testcase classname="t" name="old"><failure/></testcase><testcase name="a"/></testsuite>'}
      expect: {verdict: accepted}
    another fails too:
      after: {r.xml: '<testsuite><testcase classname="t" name="old"><failure/></testcase><testcase name="a"/><testcase name="fresh"><error/></testcase></testsuite>'}
      expect: {verdict: rejected, mentions: ["::fresh"]}
    a failure has no case:
      after: {r.xml: '<testsuite errors="2"><testcase classname="t" name="old"><error/></testcase><testcase name="a"/></testsuite>'}
      expect: {verdict: rejected}

- name: a list that should be empty names its records
  contract: |
    policy p
    effects { require count(changes) == 0 }
  runs:
    one change:
      before: {}
      after: {stray.txt: x}
      expect: {verdict: rejected, mentions: [stray.txt]}

- name: a text's lines
  contract: |
    contract job
    unit "Write it."
    evidence { notes = text from "n.md" }
    accept { require count(notes.lines) == 3 and last(notes.lines) == "b" }
  shared: {before: {}}
  runs:
    an empty one counts: {after: {n.md: "a\n\nb\n"}, expect: {verdict: accepted}}
    other endings: {after: {n.md: "a\r\n\r\nb"}, expect: {verdict: accepted}}
    too many: {after: {n.md: "a\n\n\nb\n"}, expect: {verdict: rejected}}

- name: fields of data
  contract: |
    contract job
    unit "Drop lodash."
    evidence { pkg = data from "p.json" }
    accept { require "lodash" not in pkg.needs and count(pkg.order.lines) == 1 and pkg.box.length == 2 }
  shared: {before: {}}
  runs:
    gone:
      after: {p.json: '{"needs": {"lodash-es": "lodash"}, "order": {"lines": [1]}, "box": {"length": 2}}'}
      expect: {verdict: accepted}
    still there:
      after: {p.json: '{"needs": {"lodash": null}, "order": {"lines": [1]}, "box": {"length": 2}}'}
      expect: {verdict: rejected}
    a text is no record with lines:
      after: {p.json: '{"needs": {}, "order": "none", "box": {"length": 2}}'}
      expect: {verdict: undecided}
    the length of a list:
      after: {p.json: '{"needs": {}, "order": {"lines": [1]}, "box": [1, 2]}'}
      expect: {verdict: undecided, mentions: [count(x)]}
