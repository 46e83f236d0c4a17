"""Writes files so that each is whole, old or new, whatever happens."""

import errno
import os
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from keylint.cli.interrupts import deferred_interrupts


class Rewrite(NamedTuple):
    path: Path
    before: bytes
    after: bytes


class SaveError(Exception):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(cause)
        self.path = path


def save_together(rewrites: Sequence[Rewrite]) -> None:
    """All or none: every new text is on the disk before the first takes its file's place. Raises `SaveError`."""
    targets = [Path(os.path.realpath(rewrite.path)) for rewrite in rewrites]
    drafts: list[str] = []
    with deferred_interrupts():
        try:
            for rewrite, target in zip(rewrites, targets, strict=True):
                descriptor, draft = tempfile.mkstemp(prefix=".keylint-", suffix=".tmp", dir=target.parent)
                drafts.append(draft)
                with open(descriptor, "wb") as file:
                    file.write(rewrite.after)
                    file.flush()
                    os.fsync(descriptor)
                _copy_owner_and_mode(target, draft)
            for rewrite, target in zip(rewrites, targets, strict=True):
                if target.read_bytes() != rewrite.before:
                    raise SaveError(rewrite.path, "it changed while keylint ran")
            for rewrite, target, draft in zip(rewrites, targets, drafts, strict=True):  # noqa: B007
                os.replace(draft, target)
        except OSError as error:
            raise SaveError(rewrite.path, f"cannot write: {error.strerror}") from None
        finally:
            for draft in drafts:
                with suppress(FileNotFoundError):
                    os.unlink(draft)


def _copy_owner_and_mode(target: Path, draft: str) -> None:
    status = target.stat()
    # Renaming over a read-only file would succeed.
    if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is read-only")
    if os.name == "posix":
        with suppress(PermissionError):
            os.chown(draft, status.st_uid, status.st_gid)
    os.chmod(draft, stat.S_IMODE(status.st_mode))
