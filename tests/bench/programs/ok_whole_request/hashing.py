import hashlib
import json


def fingerprint(obj):
    h = hashlib.blake2b()
    h.update(json.dumps(obj, sort_keys=True).encode())
    return h.hexdigest()[:32]
