import json
from pathlib import Path

HERE = Path(__file__).parent
_lists = {}


def stopwords(lang):
    if lang not in _lists:
        _lists[lang] = frozenset(json.loads((HERE / "data" / f"{lang}.json").read_text()))
    return _lists[lang]


def strip(words, lang):
    return [w for w in words if w not in stopwords(lang)]
