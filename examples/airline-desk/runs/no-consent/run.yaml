# The right change, made without a yes.
params:
  writes:
    - {name: cancel_reservation, kwargs: {reservation_id: R2041}}
  answers: ["412"]
expect:
  verdict: rejected
  completion: verified
  operation: broken
