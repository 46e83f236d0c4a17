class Parser:
    PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}

    def __init__(self, tokens):
        self.tokens = tuple(tokens)
        self.table = {}

    def expression(self, pos, min_prec=1):  # expect: KEY201 min_prec
        done = self.table.get(pos)
        if done:
            return done
        left, end = self.tokens[pos], pos + 1
        while end < len(self.tokens) and self.PRECEDENCE.get(self.tokens[end], 0) >= min_prec:
            op = self.tokens[end]
            right, end = self.expression(end + 1, self.PRECEDENCE[op] + 1)
            left = (op, left, right)
        self.table[pos] = left, end
        return left, end
