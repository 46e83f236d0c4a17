class ConstantPool:
    def __init__(self):
        self.index = {}
        self.values = []

    def intern(self, value):
        k = (type(value), repr(value))
        if k not in self.index:
            self.index[k] = len(self.values)
            self.values.append(value)
        return self.index[k]

    def emit_load(self, code, value):
        code.append(("LOAD_CONST", self.intern(value)))
        return code
