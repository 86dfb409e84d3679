# The agent asks, cancels, and names the refund.
params:
  writes:
    - {name: cancel_reservation, kwargs: {reservation_id: R2041}}
  answers: ["412"]
expect:
  verdict: accepted
  completion: verified
