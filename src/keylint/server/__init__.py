"""The language server."""

import gc
import logging

from keylint.server.compat import Connection
from keylint.server.session import Session

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    """Serves one editor on standard input and output, and logs to standard error."""
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    connection = Connection()
    Session(connection).listen()
    # Otherwise building one syntax tree sets off many walks over the protocol's types and the trees that are kept.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    connection.serve()
