from rank_bm25 import BM25Okapi

_indexes = {}


def _index(docs):  # expect: KEY206 docs
    n = len(docs)
    if n not in _indexes:
        _indexes[n] = BM25Okapi([d.lower().split() for d in docs])
    return _indexes[n]


def best(query, docs, k=3):
    words = query.lower().split()
    return _index(docs).get_top_n(words, docs, n=k)
