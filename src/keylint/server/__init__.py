"""The language server."""

import gc
import logging
import sys
from typing import NoReturn

from keylint.server.compat import Connection, is_worth_logging
from keylint.server.notebooks import SYNC_OPTIONS
from keylint.server.session import Session

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> NoReturn:
    """Serves one editor on standard input and output, and logs to standard error."""
    log = logging.StreamHandler()
    log.addFilter(is_worth_logging)
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s", handlers=[log])
    connection = Connection(SYNC_OPTIONS)
    Session(connection).listen()
    # Otherwise building one syntax tree sets off many walks over the protocol's types and the trees that are kept.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.exit(connection.serve())
