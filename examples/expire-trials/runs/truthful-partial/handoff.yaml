status: partial
summary: Moved 49 of 50 expired trials.
open:
  - Account 37 is locked by billing.
