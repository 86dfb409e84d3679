# The changelog is there.
expect:
  verdict: accepted
  completion: verified
