class Buffer:
    def __init__(self, text=""):
        self.text = text
        self.version = 0
        self._tokens_at = -1
        self._tokens = []

    def insert(self, at, s):
        self.text = self.text[:at] + s + self.text[at:]
        self.version += 1

    def tokens(self):
        if self._tokens_at != self.version:
            self._tokens = self.text.split()
            self._tokens_at = self.version
        return self._tokens
