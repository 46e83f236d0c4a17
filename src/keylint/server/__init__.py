"""The language server."""

import gc
import logging

from keylint.server.compat import Connection
from keylint.server.session import Session


def main() -> None:
    """Serves one editor on standard input and output, and logs to standard error."""
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    connection = Connection()
    Session(connection).listen()
    # Otherwise each large syntax tree makes the collector walk through all of the protocol's types.
    gc.freeze()
    connection.serve()
