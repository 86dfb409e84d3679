status: verified
summary: All three can keep order.
