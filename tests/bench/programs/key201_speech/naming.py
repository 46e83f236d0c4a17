import hashlib
import os
import tempfile


def clip_path(*parts):
    stem = hashlib.md5("\0".join(parts).encode()).hexdigest()
    return os.path.join(tempfile.gettempdir(), stem + ".mp3")
