from graphlib import TopologicalSorter


class Graph:
    def __init__(self):
        self.deps = {}
        self._order = None

    def add_node(self, n):
        self.deps.setdefault(n, set())
        self._order = None

    def add_edge(self, a, b):  # expect: KEY502 deps
        self.deps[b].add(a)

    def schedule(self):  # may: KEY502
        if self._order is None:
            self._order = list(TopologicalSorter(self.deps).static_order())
        return self._order
