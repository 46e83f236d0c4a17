class Rows:
    def __init__(self, rows):
        self._rows = tuple(rows)
        self._needle = ""
        self._column = 0
        self._dirty = True
        self._shown = []

    def set_filter(self, text):
        self._needle = text
        self._dirty = True

    def sort_by(self, column):  # expect: KEY502 _column
        self._column = column

    def shown(self):  # may: KEY502
        if self._dirty:
            kept = [r for r in self._rows if self._needle in r[0]]
            self._shown = sorted(kept, key=lambda r: r[self._column])
            self._dirty = False
        return self._shown
