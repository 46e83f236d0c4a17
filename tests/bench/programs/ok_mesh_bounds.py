class Polygon:
    def __init__(self, points):
        self._points = list(points)
        self._box = None

    def _changed(self):
        self._box = None

    def append(self, p):
        self._points.append(p)
        self._changed()

    def shift(self, dx):
        self._points = [(x + dx, y) for x, y in self._points]
        self._changed()

    def box(self):
        if self._box is None:
            xs, ys = zip(*self._points)
            self._box = min(xs), min(ys), max(xs), max(ys)
        return self._box
