from PySide6.QtGui import QColor, QPainter, QPixmap


class IconTheme:
    def __init__(self):
        self._made = {}

    def pixmap(self, name, size, tint=None):  # expect: KEY201 tint
        try:
            return self._made[name, size]
        except KeyError:
            pass
        pm = QPixmap(f":/icons/{name}.svg").scaled(size, size)
        if tint:
            painter = QPainter(pm)
            painter.setCompositionMode(QPainter.CompositionMode_SourceIn)
            painter.fillRect(pm.rect(), QColor(tint))
            painter.end()
        self._made[name, size] = pm
        return pm
