class Resolver:
    """Turns the name in an import statement into a module of the program."""

    def __init__(self, modules):
        self.modules = dict(modules)
        self.resolved = {}

    def resolve(self, name, importer):  # expect: KEY201 importer
        if name in self.resolved:
            return self.resolved[name]
        if name.startswith("."):
            depth = len(name) - len(name.lstrip("."))
            package = importer.split(".")[:-depth]
            full = ".".join(package + [name[depth:]])
        else:
            full = name
        module = self.resolved[name] = self.modules[full]
        return module
