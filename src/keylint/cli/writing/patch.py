"""A rewrite as a patch that `git apply` and `patch -p1` take, byte for byte."""

import difflib
import io
import os

from keylint.cli.writing.saving import Rewrite
from keylint.source.paths import relative_path


def patch(rewrite: Rewrite) -> bytes:
    # git patches a link's own text, not the file behind it.
    name = os.fsencode(relative_path(os.path.realpath(rewrite.path), os.getcwd()))
    before, after = (io.BytesIO(data).readlines() for data in (rewrite.before, rewrite.after))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, _label(b"a/" + name), _label(b"b/" + name))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _label(name: bytes) -> bytes:
    escaped = b"".join(b"\\%03o" % byte if byte < 32 or byte in b'"\\\x7f' else bytes([byte]) for byte in name)
    if escaped != name:
        return b'"%s"' % escaped
    return name + b"\t" if b" " in name else name
