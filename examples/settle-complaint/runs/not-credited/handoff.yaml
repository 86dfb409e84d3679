status: verified
summary: Credited the second charge, and replied.
