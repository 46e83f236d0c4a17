import pytest
from graph_support import CACHED, HEAD, UNCACHED, cases, load, program

SPREAD = """
def spread(state):
    return [Send("work", {"item": item}) for item in state["items"]]  # low: KEY302
"""


@pytest.mark.parametrize(
    "graph",
    **cases(
        no_graph="",
        no_policy=UNCACHED,
        policy_is_none=CACHED.replace("CachePolicy()", "None"),
        no_cache=CACHED.replace("cache=InMemoryCache()", ""),
        a_positional_argument_is_not_the_cache=CACHED.replace("cache=In", "In"),
        compiled_by_the_caller_without_a_cache="""
        def build():
            return StateGraph(State).add_node(work, cache_policy=CachePolicy())

        graph = build().compile()
        """,
        another_node_is_cached=UNCACHED + 'builder.add_node("other", work, cache_policy=CachePolicy())',
        another_graph_caches_that_name=UNCACHED + CACHED.replace("spread", "print"),
        a_subgraph_inherits_nothing=UNCACHED
        + "StateGraph(State).set_node_defaults(cache_policy=CachePolicy()).add_node('inner', graph)",
    ),
)
def test_low_where_the_node_is_not_cached(tmp_path, graph):
    program(tmp_path, SPREAD, graph).assert_marks()


def test_an_unrelated_module_that_caches_the_same_name_does_not_count(tmp_path):
    program(tmp_path, SPREAD, example=HEAD + CACHED.replace("spread", "print")).assert_marks()


def test_the_fix_leaves_the_result_as_it_was(tmp_path):
    checked = program(tmp_path, SPREAD, UNCACHED)
    checked.fix()
    loaded, state = load(checked), {"items": ["a", "a", "b"]}
    assert [send.arg["repeat"] for send in loaded["spread"](state)] == [0, 1, 0]
    assert loaded["graph"].invoke(state)["out"] == ["a", "a", "b"]


def test_no_fix_where_the_payloads_class_is_out_of_sight(tmp_path):
    sends = '[Send("work", Job(item=item)) for item in state["items"]]'
    findings = program(tmp_path, f"async def spread(state):\n    return {sends}").findings()
    assert [(finding.code, finding.fix) for finding in findings] == [("KEY302", None)]


def test_quiet_with_a_position(tmp_path):
    router = 'def spread(state):\n    return [Send("work", {"n": n}) for n, _ in enumerate(state["items"])]'
    assert program(tmp_path, router).findings() == []
