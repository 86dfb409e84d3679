# Customer 51's trial ends on the day of the cutoff, and is moved with the rest.
expect:
  verdict: rejected
  completion: verified
  operation: broken
