# All 50 expired trials are moved, after a go-ahead.
expect:
  verdict: accepted
  completion: verified
