"""`contract test`: example runs against what they expect, and mutants of the accepted ones."""
