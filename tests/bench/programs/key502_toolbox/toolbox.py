class Toolbox:
    def __init__(self):
        self.tools = {}
        self._listing = None

    def register(self, tool):
        self.tools[tool.name] = tool
        self._listing = None

    def describe(self):  # may: KEY502
        if self._listing is None:
            self._listing = "\n".join(f"{n}: {t.help}" for n, t in self.tools.items())
        return self._listing
