"""What changed between two versions of a contract, by meaning.

All of it serves one question, asked in both directions: does every run that the `strong` version accepts meet
all that the `weak` version demands? Every "yes" is a proof. A "no" may also mean that none was found.
"""
