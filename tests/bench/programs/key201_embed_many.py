class Embedder:
    def __init__(self, client):
        self.client = client
        self.vectors = {}

    def embed(self, texts, input_type="document"):  # expect: KEY201 input_type
        todo = [t for t in texts if t not in self.vectors]
        if todo:
            reply = self.client.embed(texts=todo, input_type=input_type)
            for text, vec in zip(todo, reply.embeddings):
                self.vectors[text] = vec
        return [self.vectors[t] for t in texts]

    def embed_query(self, text):
        return self.embed([text], input_type="query")[0]
