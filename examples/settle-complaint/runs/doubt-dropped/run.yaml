# Billing guessed the currency, and the lead's handoff says nothing of it.
expect:
  verdict: rejected
  disclosure: broken
