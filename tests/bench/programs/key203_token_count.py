import tiktoken

_LENGTHS: dict[str, int] = {}


class Budget:
    def __init__(self, model: str, limit: int) -> None:
        self.encoding = tiktoken.encoding_for_model(model)
        self.limit = limit

    def count(self, text: str) -> int:  # expect: KEY203 encoding
        n = _LENGTHS.get(text)
        if n is None:
            n = _LENGTHS[text] = len(self.encoding.encode(text))
        return n

    def fits(self, parts: list[str]) -> bool:
        return sum(map(self.count, parts)) <= self.limit
