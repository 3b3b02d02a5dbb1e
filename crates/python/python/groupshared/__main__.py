"""The `groupshared` command."""

import signal
import sys
from typing import NoReturn

from ._native import command


def main() -> NoReturn:
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(command(["groupshared", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
