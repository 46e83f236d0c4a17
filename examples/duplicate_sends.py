"""Equal payloads to a cached LangGraph node share one key, so all but one run again on every warm call."""

import operator
from typing import Annotated, TypedDict

from langgraph.cache.memory import InMemoryCache
from langgraph.graph import START, StateGraph
from langgraph.types import CachePolicy, Send


class State(TypedDict, total=False):
    numbers: list[int]
    squares: Annotated[list[int], operator.add]


def square(task):
    return {"squares": [task["number"] ** 2]}


def fan_out(state):
    return [Send("square", {"number": number}) for number in state["numbers"]]


builder = StateGraph(State)
builder.add_node("square", square, cache_policy=CachePolicy())
builder.add_conditional_edges(START, fan_out, ["square"])
graph = builder.compile(cache=InMemoryCache())
