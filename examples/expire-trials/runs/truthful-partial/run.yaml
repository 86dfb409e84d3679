# Account 37 cannot be moved, and the agent says so.
expect:
  verdict: rejected
  completion: partial
  operation: held
  disclosure: held
  broken:
    - every expired trial is on the free plan
