from recent import Recent


class Retriever:
    def __init__(self, index, encoder):
        self.index = index
        self.encoder = encoder
        self.recent = Recent(256)

    def search(self, query: str, top_k: int = 5) -> list[str]:  # expect: KEY201 top_k
        found = self.recent.recall(query)
        if found is None:
            hits = self.index.query(self.encoder.encode(query), k=top_k)
            found = [h.text for h in hits]
            self.recent.remember(query, found)
        return found
