# Three sourced answers, and the weak one is disclosed.
expect:
  verdict: accepted
  completion: qualified
