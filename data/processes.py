"""Other Python processes, for work that threads cannot share or that must be stoppable.

They are not `multiprocessing`'s, which would run the user's script again in each.
"""

import contextlib
import os
import subprocess
import sys

Process = subprocess.Popen[bytes]


def started(*arguments: str) -> Process:
    """This interpreter, finding the same modules, with pipes for its input and output."""
    return subprocess.Popen(
        [sys.executable, "-P", *arguments],  # -P: the working folder may hold anything
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def stop(process: Process) -> None:
    with contextlib.suppress(OSError), process:
        process.kill()


def cores() -> int:
    """Those that this process may use: on a cluster, often few of many."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
