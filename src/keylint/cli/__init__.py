"""The command line. Each command imports only what it needs, since start-up is most of a cached run."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from keylint.cli import terminal
from keylint.cli.arguments import parse_arguments
from keylint.engine.collector import paused_collector

INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status: 0 clean, 1 findings remain, 2 a wrong call or a file that could not be checked."""
    _prepare_streams()
    try:
        status = _run(parse_arguments(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        terminal.error("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except OSError as error:
        terminal.error(f"{error.filename or 'cannot go on'}: {error.strerror}")
        _discard_output()
        return 2
    except Exception as error:
        # Left to Python, this would exit with 1, which means findings.
        terminal.error(f"internal error, which is a bug in keylint: {error!r}")
        return 2
    return status


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            # Closed by the caller, who then goes by the exit status.
            setattr(sys, name, stream := open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe defaults to a legacy code page, while its readers expect UTF-8.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _run(options: Namespace) -> int:
    if options.command == "server":
        from keylint import server

        server.main()
        return 0
    if options.command == "rule":
        from keylint.cli.commands.rule import rule

        return rule(options.code)
    with paused_collector():
        if options.command == "sites":
            from keylint.cli.commands.sites import sites

            return sites(options)
        from keylint.cli.commands.check import check

        return check(options)


def _discard_output() -> None:
    """Python flushes once more as it exits, and would complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
