"""A process's memory and open files."""

import re
import resource
import sys
from pathlib import Path

_ENOUGH_FILES = 65_536


def peak_mb(pid: int | None = None) -> float:
    """The most that was ever resident. Another process's can be read only on Linux."""
    if pid is None and sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # On Linux `ru_maxrss` starts from the parent's peak.
    status = Path(f"/proc/{pid or 'self'}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def allow_open_files() -> int:
    """Each call under way is a socket, and the usual limit is 1,024. Returns the new limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = max(soft, _ENOUGH_FILES if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_FILES))
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
    return most
