def once_per_node(method):
    def wrapper(self, node, *rest):  # may: KEY205
        table = self.__dict__.setdefault("_" + method.__name__, {})
        if node not in table:
            table[node] = method(self, node, *rest)
        return table[node]

    return wrapper
