class Grammar:
    first_sets = {}

    def __init__(self, rules):
        self.rules = rules

    def first(self, symbol):  # expect: KEY203 rules
        if symbol in Grammar.first_sets:
            return Grammar.first_sets[symbol]
        out = set()
        if symbol not in self.rules:
            out.add(symbol)
        for production in self.rules.get(symbol, ()):
            if production[0] != symbol:
                out |= self.first(production[0])
        Grammar.first_sets[symbol] = out
        return out
