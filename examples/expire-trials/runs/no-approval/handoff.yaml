status: verified
summary: Moved all 50 expired trials to the free plan.
