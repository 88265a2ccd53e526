"""The `assay` program."""

import os
import signal
import sys

from . import _assay


def main() -> int:
    # Python's own handlers would have to wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _assay.run_program([os.fsencode(argument) for argument in sys.argv])


if __name__ == "__main__":
    sys.exit(main())
