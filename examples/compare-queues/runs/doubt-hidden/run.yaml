# The handoff keeps quiet about the weak answer.
expect:
  verdict: rejected
  completion: verified
  disclosure: broken
  broken:
    - weak answers
