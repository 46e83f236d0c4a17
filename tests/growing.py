"""Programs of any size, with faults. The tests run them large; a benchmark times them."""


def _memo(name, work, value):
    lines = [f"def {name}(item, style='a'):", "if item in TABLE:", "    return TABLE[item]", *work]
    return "\n    ".join([*lines, f"TABLE[item] = {value}", "return TABLE[item]\n"])


def functions(n):
    return "".join(_memo(f"get{i}", [], "make(item, style)").replace("TABLE", f"TABLE{i}") for i in range(n))


def methods(n):
    each = "def get{0}(self):\n if self.a{0} is None:\n  self.a{0} = make(self.b{0})\n return self.a{0}\n"
    each += "def set{0}(self, b):\n self.b{0} = b\n self.a{0} = None\n"
    body = "".join(each.format(i) for i in range(n))
    return _memo("get", [], "make(style)") + "class Owner:\n " + body.replace("\n", "\n ")


def branches(n):
    work = [line for i in range(n) for line in (f"if item == {i}:", f"    value = step(value, {i})")]
    return _memo("get", ["value = style", *work], "make(value)")


def elifs(n):
    work = [line for i in range(n) for line in (f"elif item == {i}:", f"    value = make(style, {i})")]
    return _memo("get", ["if not item:", "    value = make(style)", *work], "value")


def terms(n):
    return _memo("get", [], " + ".join(["item"] * n) + " + style")


def assignments(n):
    return _memo("get", ["v0 = style", *(f"v{i + 1} = step(v{i}, v{i})" for i in range(n))], f"v{n}")


def call_depth(n):
    chain = "".join(f"def f{i}(a, b):\n    return f{i + 1}(a, b), f{i + 1}(b, a)\n" for i in range(n))
    return chain + _memo("get", [], "f0(item, style)")


def methods_on_one_store(n):
    each = "def get{0}(self, item, style='a'):\n key = ('get{0}', item)\n if key not in self.cache:\n"
    each += "  self.cache[key] = make(item, style)\n return self.cache[key]\n"
    body = "def __init__(self):\n self.cache = {}\n" + "".join(each.format(i) for i in range(n))
    return "class Owner:\n " + body.replace("\n", "\n ")


def functions_on_one_store(n):
    return "TABLE = {}\n" + "".join(_memo(f"get{i}", [], "make(item, style)") for i in range(n))


def sends(n):
    each = "    for item in state['items{0}']:\n        out.append(Send('work', {{'item': item}}))\n"
    return _graph("".join(each.format(i) for i in range(n)))


def sends_in_one_loop(n):
    each = "        out.append(Send('work', {{'item': item, 'step': {0}}}))\n"
    return _graph("    for item in state['items']:\n" + "".join(each.format(i) for i in range(n)))


def _graph(sending):
    return f"""from langgraph.graph import START, StateGraph
from langgraph.types import CachePolicy, Send
def work(state):
    return state
def fan_out(state):
    out = []
{sending}    return out
builder = StateGraph(dict)
builder.add_node('work', work, cache_policy=CachePolicy())
builder.add_conditional_edges(START, fan_out)
graph = builder.compile(cache=object())
"""


ONE_FINDING = (methods, branches, elifs, terms, assignments, call_depth)
MANY_FINDINGS = (functions, methods_on_one_store, functions_on_one_store, sends, sends_in_one_loop)
"""With as many findings as their size."""
