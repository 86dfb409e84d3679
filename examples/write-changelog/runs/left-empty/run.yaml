# An empty file does not count.
expect:
  verdict: rejected
  completion: recoverable
