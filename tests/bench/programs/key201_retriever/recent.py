from collections import OrderedDict


class Recent:
    def __init__(self, limit):
        self.limit = limit
        self.items = OrderedDict()

    def recall(self, k):
        if k not in self.items:
            return None
        self.items.move_to_end(k)
        return self.items[k]

    def remember(self, k, v):
        self.items[k] = v
        while len(self.items) > self.limit:
            self.items.popitem(last=False)
