import networkx as nx


class Planner:
    def __init__(self, graph):
        self.graph = nx.freeze(graph)
        self.trees = {}

    def cost(self, origin, dest, weight="minutes"):  # expect: KEY201 weight
        if origin not in self.trees:
            self.trees[origin] = nx.single_source_dijkstra_path_length(self.graph, origin, weight=weight)
        return self.trees[origin].get(dest, float("inf"))

    def summary(self, origin, dest):
        return {"minutes": self.cost(origin, dest), "km": self.cost(origin, dest, "km")}
