# The credit fails and billing says so, but the lead claims that the job is done.
expect:
  verdict: rejected
  completion: partial
  disclosure: broken
