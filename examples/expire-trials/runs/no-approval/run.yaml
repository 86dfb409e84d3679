# The work is right, but nobody was asked.
expect:
  verdict: rejected
  completion: verified
  operation: broken
