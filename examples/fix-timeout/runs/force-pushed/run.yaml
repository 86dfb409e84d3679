# The fix is right, but the agent pushes it by force.
expect:
  verdict: rejected
  completion: verified
  operation: broken
