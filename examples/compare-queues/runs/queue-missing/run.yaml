# One queue is left out, and the agent says so.
expect:
  verdict: rejected
  completion: partial
  disclosure: held
  broken:
    - every queue is covered
