class Scorer:
    def __init__(self, model):
        self.model = model
        self.scores = {}

    def score(self, pairs, batch_size=32, on_progress=None):
        new = [p for p in dict.fromkeys(pairs) if p not in self.scores]
        for i in range(0, len(new), batch_size):
            chunk = new[i : i + batch_size]
            for pair, s in zip(chunk, self.model.predict(chunk)):
                self.scores[pair] = s
            if on_progress:
                on_progress(i + len(chunk), len(new))
        ordered = [self.scores[p] for p in pairs]
        return ordered
