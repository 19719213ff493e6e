"""`python -m tilejudge`, for when pip's scripts are not on the PATH."""

import os
import signal
import subprocess
import sys

from ._command import binary

command = [binary(), *sys.argv[1:]]
if os.name == "posix":
    os.execv(command[0], command)
# Ctrl-C reaches the referee too, which saves its games and sets the exit status.
signal.signal(signal.SIGINT, lambda *_: None)
sys.exit(subprocess.call(command))
