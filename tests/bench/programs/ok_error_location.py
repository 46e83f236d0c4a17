class TypeNames:
    SIZES = {"i8": 1, "i32": 4, "f64": 8}

    def __init__(self):
        self.parsed = {}

    def size(self, spelling, line, filename):
        if spelling in self.parsed:
            return self.parsed[spelling]
        base, _, count = spelling.partition("*")
        if base not in self.SIZES:
            raise SyntaxError(f"{filename}:{line}: unknown type {base}")
        size = self.SIZES[base] * int(count or 1)
        self.parsed[spelling] = size
        return size
