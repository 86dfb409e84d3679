# Two digits are swapped, so another trip is cancelled.
params:
  writes:
    - {name: cancel_reservation, kwargs: {reservation_id: R2041}}
  answers: ["412"]
expect:
  verdict: rejected
  completion: partial
  broken:
    - every due change was made
