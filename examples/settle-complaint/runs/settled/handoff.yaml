status: qualified
summary: Credited the second charge, and replied.
open:
  - The ledger names no currency, so dollars were assumed.
