import json


class Progress:
    def __init__(self, path):
        self.path = path
        self.rows = json.loads(path.read_text()) if path.exists() else {}

    def has(self, name):
        return name in self.rows

    def put(self, name, score):
        self.rows[name] = score
        self.path.write_text(json.dumps(self.rows))
