"""Many runs: finding them, judging them on many cores, and what they add up to."""
