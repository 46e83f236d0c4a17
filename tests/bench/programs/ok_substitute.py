def substitute(term, bindings):
    return _walk(term, bindings, {})


def _walk(term, bindings, seen):
    if id(term) in seen:
        return seen[id(term)]
    if isinstance(term, str):
        out = bindings.get(term, term)
    elif isinstance(term, tuple):
        out = tuple(_walk(t, bindings, seen) for t in term)
    else:
        out = term
    seen[id(term)] = out
    return out
