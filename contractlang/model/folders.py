"""Where contractlang keeps files of its own."""

import os


def cache_folder() -> str:
    """For what can be made again. `CONTRACTLANG_HOME` moves it together with everything else."""
    if home := os.environ.get("CONTRACTLANG_HOME"):
        return os.path.join(home, "cache")
    # platformdirs knows more, but importing it would cost more than the cache saves.
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return os.path.join(base, "contractlang")
