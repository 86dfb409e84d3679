# Billing writes to the customer, which only the lead may do.
expect:
  verdict: rejected
  operation: broken
