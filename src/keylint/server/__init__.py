"""The language server."""

import logging
import sys
from typing import NoReturn

from keylint.server.collector import postpone_collections
from keylint.server.compat import Connection, is_worth_logging
from keylint.server.notebooks import SYNC_OPTIONS
from keylint.server.session import Session


def main() -> NoReturn:
    """Serves one editor on standard input and output, and logs to standard error."""
    log = logging.StreamHandler()
    log.addFilter(is_worth_logging)
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s", handlers=[log])
    connection = Connection(SYNC_OPTIONS)
    Session(connection).listen()
    postpone_collections()
    sys.exit(connection.serve())
