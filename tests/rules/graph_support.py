"""Runs small LangGraph programs in this process, as importing LangGraph anew for each would take seconds."""

import sys
import textwrap
from types import ModuleType

from rule_support import Program

HEAD = """\
import operator
from typing import Annotated, TypedDict

from langgraph.cache.memory import InMemoryCache
from langgraph.graph import START, StateGraph
from langgraph.types import CachePolicy, Command, Send

calls = []


class State(TypedDict, total=False):
    items: list
    groups: list
    tags: set[str]
    table: dict[str, str]
    text: str
    language: str
    out: Annotated[list, operator.add]


def work(task):
    calls.append(task["item"])
    return {"out": [task["item"]]}

"""
CACHED = """
builder = StateGraph(State)
builder.add_node("work", work, cache_policy=CachePolicy())
builder.add_conditional_edges(START, spread)
graph = builder.compile(cache=InMemoryCache())
"""
UNCACHED = CACHED.replace(", cache_policy=CachePolicy()", "")


def program(folder, *parts, **others):
    return Program(folder, HEAD + "\n".join(map(textwrap.dedent, parts)), **others)


def load(checked):
    """The globals of a program of one file."""
    # LangGraph pickles payloads, whose classes must be found in their module.
    module = sys.modules["checked_graph"] = ModuleType("checked_graph")
    exec(compile(checked.text, "main.py", "exec"), vars(module))
    return vars(module)


def cases(**named):
    """Arguments for `parametrize`, with each case under its name."""
    return {"argvalues": list(named.values()), "ids": list(named)}
