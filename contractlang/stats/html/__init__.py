"""The statistics as one self-contained page."""
