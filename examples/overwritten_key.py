"""The caller builds a full key; the callee builds it again and loses the scopes."""


class Compiler:
    def __init__(self):
        self._graphs = {}

    def compile(self, workflow, model, scopes=()):
        key = (workflow, model, tuple(scopes))
        if key in self._graphs:
            return self._graphs[key]
        return self._compile_uncached(workflow, model, scopes, key)

    def _compile_uncached(self, workflow, model, scopes, key):
        key = (workflow, model)
        if key not in self._graphs:
            self._graphs[key] = [workflow, model, *scopes]
        return self._graphs[key]
