"""The command line. Results go to standard output, and progress and errors to standard error."""

import os
import sys
from collections.abc import Sequence

from classifier.cli.arguments import parser
from classifier.errors import ClassifierError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    # On a busy machine, torch's threads would otherwise spin while they wait for each other.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from classifier.cli import commands  # after parsing, so that help does not wait for torch

    try:
        getattr(commands, arguments.command)(arguments)
    except ClassifierError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        sys.stdout = None
    except KeyboardInterrupt:
        return 130
    return 0
