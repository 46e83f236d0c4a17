import time


class ToolResults:
    def __init__(self):
        self._rows = {}

    def check(self, tool, arg):
        row = self._rows.get((tool, arg))
        if row and time.monotonic() - row["at"] < 300:
            return True, row["text"]
        return False, None

    def keep(self, tool, arg, text):
        self._rows[tool, arg] = {"at": time.monotonic(), "text": text}
