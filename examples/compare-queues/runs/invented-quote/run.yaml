# The NATS quotation is on no page that the agent opened.
expect:
  verdict: rejected
  completion: partial
  broken:
    - every quotation is on a page that was opened
