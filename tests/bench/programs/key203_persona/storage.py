import hashlib

import diskcache

answers = diskcache.Cache(".answers")


def sha(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()
