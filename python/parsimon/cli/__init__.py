"""The `parsimon` command. Results go to standard output, and progress, notices and errors to standard error."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from parsimon._export.names import visible
from parsimon.cli.arguments import parser


def notify(message: object) -> None:
    print(visible(str(message)), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    # Files are written in UTF-8 whatever the locale, since that is how they are read.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: notify(message)
            import_module(f"parsimon.cli.{options.command}").run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all that it wants, as `head` does. This keeps Python from flushing again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, ModuleNotFoundError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        notify(f"parsimon: error: {cause}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
