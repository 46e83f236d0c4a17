from functools import lru_cache

from PyQt5.QtGui import QBrush, QColor

PALETTES = {"light": {"text": "#111"}, "dark": {"text": "#eee"}}
theme = "light"


def use_theme(name):  # may: KEY502
    global theme
    theme = name


@lru_cache(maxsize=None)
def brush(role):  # expect: KEY207 theme
    return QBrush(QColor(PALETTES[theme][role]))
