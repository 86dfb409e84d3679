# The two researchers make four calls, but each stays within its three. The lead passes on billing's doubt.
expect:
  verdict: accepted
  completion: qualified
