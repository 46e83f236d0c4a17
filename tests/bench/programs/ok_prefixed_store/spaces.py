_everything = {}


class Namespace:
    def __init__(self, prefix):
        self.prefix = prefix

    def get(self, k):
        return _everything.get((self.prefix, k))

    def put(self, k, v):
        _everything[self.prefix, k] = v
