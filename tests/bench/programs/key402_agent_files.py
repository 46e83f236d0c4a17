class Workspace:
    """The file tools of a coding agent."""

    def __init__(self):
        self._opened = {}

    def read_file(self, path):  # expect: KEY402|KEY502 path
        if path not in self._opened:
            with open(path) as f:
                self._opened[path] = f.read()
        return self._opened[path]

    def write_file(self, path, text):  # may: KEY502
        with open(path, "w") as f:
            f.write(text)
        return f"wrote {len(text)} characters"
