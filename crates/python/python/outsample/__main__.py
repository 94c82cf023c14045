"""The `outsample` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the command with this process's arguments, and exits with its status."""
    # Python's own handler would wait for the command to finish.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["outsample", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
