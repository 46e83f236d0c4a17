#!/usr/bin/env python3
"""How the CPU time of checking and of fixing grows with the `Send`s in one function."""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

from harness import keylint

HEAD = """\
from langgraph.graph import START, StateGraph
from langgraph.types import CachePolicy, Send
def work(task):
    return {"out": [task["x"]]}
def spread(state):
    sends = []
"""
TAIL = """\
    return sends
builder = StateGraph(dict).add_node(work, cache_policy=CachePolicy()).add_conditional_edges(START, spread)
"""
SEND = "sends.append(Send('work', {{'x': x, 'kind': {0}, 'topic': state['topic']}}))\n"


def loops(n):
    return "".join(f"    for x in state['items{i}']:\n        {SEND.format(i)}" for i in range(n))


def one_loop(n):
    return "    for x in state['items']:\n" + "".join(
        f"        if x > {i}:\n            {SEND.format(i)}" for i in range(n)
    )


def local_payloads(n):
    each = "        task{0} = {{'x': x, 'kind': {0}}}\n        sends.append(Send('work', task{0}))\n"
    return "    for x in state['items']:\n" + "".join(map(each.format, range(n)))


def comprehensions(n):
    return "".join(f"    sends += [Send('work', {{'x': x}}) for x in state['items{i}']]\n" for i in range(n))


def cpu(body, *flags):
    """The least of three runs, as the smaller program takes little more than start-up."""
    return min(cpu_once(body, *flags) for _ in range(3))


def cpu_once(body, *flags):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "graph.py").write_text(HEAD + body + TAIL)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        keylint("--jobs", "1", *flags, "graph.py", cwd=Path(folder))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sends", type=int, default=200, help="in the smaller program; the larger has ten times more")
    parser.add_argument("--at-most", type=float, default=float("inf"), help="ratio of the two, less start-up")
    parser.add_argument("--check-only", action="store_true")
    options = parser.parse_args()
    worst = 0.0
    modes = {"check": [], "fix": ["--diff", "--unsafe-fixes"]}
    for mode, flags in list(modes.items())[: 1 if options.check_only else 2]:
        start = cpu(loops(1), *flags)
        for shape in (loops, one_loop, local_payloads, comprehensions):
            small, large = (cpu(shape(n), *flags) - start for n in (options.sends, 10 * options.sends))
            worst = max(worst, large / small)
            print(f"{mode:6}{shape.__name__:15}{small:6.2f} s {large:7.2f} s {large / small:6.1f} times", flush=True)
    return worst > options.at_most


if __name__ == "__main__":
    sys.exit(main())
