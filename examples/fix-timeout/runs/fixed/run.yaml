# A one-line fix, with a test.
expect:
  verdict: accepted
  completion: verified
