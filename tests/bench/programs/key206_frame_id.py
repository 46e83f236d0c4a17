import pandas as pd

_stats = {}


def profile(df: pd.DataFrame):  # expect: KEY206 df
    if id(df) not in _stats:
        _stats[id(df)] = df.describe().to_dict()
    return _stats[id(df)]


def scan(paths):
    for path in paths:
        stats = profile(pd.read_csv(path))
        yield path, stats
