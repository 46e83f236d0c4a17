from dataclasses import dataclass, field


@dataclass
class Symbol:
    name: str
    first_line: int
    uses: list = field(default_factory=list)


class Scope:
    def __init__(self):
        self.symbols = {}

    def mention(self, name, line):
        if name not in self.symbols:
            self.symbols[name] = Symbol(name, first_line=line)
        self.symbols[name].uses.append(line)
        return self.symbols[name]
