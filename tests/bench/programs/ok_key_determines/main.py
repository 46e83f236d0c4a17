from specs import SPECS

_encoders = {}


def _build(name, spec):
    if name not in _encoders:
        from sentence_transformers import SentenceTransformer

        _encoders[name] = SentenceTransformer(spec["repo"], truncate_dim=spec["dim"])
    return _encoders[name]


def encode(name, texts):
    return _build(name, SPECS[name]).encode(texts)
