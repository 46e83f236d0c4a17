from hashlib import sha256


def signature(path, model):
    return [model, sha256(path.read_bytes()).hexdigest()]
