import pytest
from graph_support import HEAD, cases, load, program
from rule_support import Program

WORK = """
def work(task):
    if not task["item"]:
        return {"out": []}
    return {"out": [task["item"].upper()]}
"""
ONE_EACH = 'def work(task):\n    return {"out": [task["item"].upper()]}'
SPREAD = """
def spread(state):
    return [Send("work", {"item": item}) for item in state["items"]]  # high: KEY305
"""
GATHER = 'def gather(state):\n    return {"groups": list(zip(state["items"], state["out"]))}'
GRAPH = """
builder = StateGraph(State).add_node(work).add_node(gather, defer=True)
builder.add_conditional_edges(START, spread).add_edge("work", "gather")
"""
PAIRS = [("a", "A"), ("b", "B")]


def pairs(checked):
    found = load(checked)["builder"].compile().invoke({"items": ["a", "", "b"]})["groups"]
    return [tuple(pair) for pair in found]


def assert_fix_mends(checked, expected=PAIRS):
    checked.assert_marks()
    assert pairs(checked) != expected
    assert [fix.applicability for fix in checked.fix()] == ["unsafe"], checked.findings()
    assert pairs(checked) == expected, checked.text
    assert checked.findings() == []


@pytest.mark.parametrize(
    "body",
    **cases(
        empty_list=WORK.split("\n")[2:-1],
        other_field=['    if not task["item"]: return {"text": "?"}', '    return dict(out=[task["item"].upper()])'],
        bare_return=['    if not task["item"]: return', '    return Command(update={"out": [task["item"].upper()]})'],
        falls_off_the_end=['    if task["item"]: return {"out": [task["item"].upper()]}'],
        on_an_error=['    try: return {"out": [task["item"][0].upper()]}', "    except IndexError: return {}"],
        either=['    return {"out": [task["item"].upper()] if task["item"] else []}'],
        comprehension=['    return {"out": [letter.upper() for letter in task["item"]]}'],
        split=['    return {"out": task["item"].upper().split()}'],
        assigned=[
            "    update = {}",
            '    if task["item"]: update["out"] = [task["item"].upper()]',
            "    return update",
        ],
        assigned_any_number=[
            "    update = {}",
            '    update["out"] = task["item"].upper().split()',
            "    return update",
        ],
        joined=['    return {"out": [] + ([task["item"].upper()] if task["item"] else [])}'],
        appended=[
            "    found = []",
            '    if task["item"]: found.append(task["item"].upper())',
            '    return {"out": found}',
        ],
    ),
)
def test_a_branch_that_can_give_no_result(tmp_path, body):
    assert_fix_mends(program(tmp_path, "\n".join(["def work(task):", *body]), SPREAD, GATHER, GRAPH))


def test_a_branch_that_gives_several(tmp_path):
    work = 'def work(task):\n    return {"out": [task["item"].upper(), task["item"] * 2]}'
    expected = [("a", "A"), ("a", "aa"), ("", ""), ("", ""), ("b", "B"), ("b", "bb")]
    assert_fix_mends(program(tmp_path, work, SPREAD, GATHER, GRAPH), expected)


WITH_SLOW = 'builder.add_node(slow).add_edge("slow", "gather")'
SLOW = 'def slow(task):\n    return {"out": [task["item"].upper()]}'


@pytest.mark.parametrize("payload", ["task", '{**task, "tries": 1}', '{"item": task["item"]}'])
def test_a_branch_that_takes_a_second_step(tmp_path, payload):
    work = f"""
    def work(task):
        if task["item"] == "a":
            return Command(goto=[Send("slow", {payload})])
        return {{"out": [task["item"].upper()]}}
    """
    checked = program(tmp_path, work, SLOW, SPREAD, GATHER, GRAPH, WITH_SLOW)
    assert_fix_mends(checked, [("a", "A"), ("", ""), ("b", "B")])


@pytest.mark.parametrize(
    "router",
    **cases(
        filtered=SPREAD.replace('"]]  #', '"] if item]  #'),
        skipped="""
        def spread(state):
            sends = []
            for n, item in enumerate(state.get("items", [])):
                if not item:
                    continue
                sends.append(Send("work", {"item": item}))  # high: KEY305
            return sends
        """,
        helper="""
        def each(items):
            for item in items:
                if item:
                    yield Send("work", {"item": item})  # high: KEY305

        def spread(state):
            return list(each(state["items"]))
        """,
    ),
)
def test_an_item_that_gets_no_send(tmp_path, router):
    assert_fix_mends(program(tmp_path, ONE_EACH, router, GATHER, GRAPH))


@pytest.mark.parametrize(
    "paired",
    [
        "[(item, result) for item, result in zip(items, results)]",
        "[(item, result) for result, item in zip(results, state.get('items') or [])]",
        "[(items[n], result) for n, result in enumerate(results)]",
        "[(item, results[n]) for n, item in enumerate(items) if n < len(results)]",
        "[(items[n], results[n]) for n in range(len(results))]",
    ],
)
def test_spellings_of_the_pairing(tmp_path, paired):
    gather = f'def gather(state):\n    items, results = state["items"], state["out"]\n    return {{"groups": {paired}}}'
    assert_fix_mends(program(tmp_path, WORK, SPREAD, gather, GRAPH))


@pytest.mark.parametrize("best", ["results.index(max(results))", "max(range(len(results)), key=results.__getitem__)"])
def test_the_item_of_the_best_result(tmp_path, best):
    gather = f"""
    def gather(state):
        results = state["out"]
        best = {best}
        return {{"groups": [(state["items"][best], results[best])]}}
    """
    assert_fix_mends(program(tmp_path, WORK, SPREAD, gather, GRAPH), [("b", "B")])


def test_results_that_the_caller_pairs(tmp_path):
    caller = """
    def run(pages):
        graph = StateGraph(State).add_node(work).add_conditional_edges(START, spread).compile()
        result = graph.invoke({"items": pages})
        return list(zip(pages, result["out"]))
    """
    checked = program(tmp_path, WORK, SPREAD, caller)
    checked.assert_marks()
    assert load(checked)["run"](["a", "", "b"]) != PAIRS
    checked.fix()
    assert load(checked)["run"](["a", "", "b"]) == PAIRS


def test_pydantic_state_and_payload(tmp_path):
    source = """
    from pydantic import BaseModel, Field

    def extended(old, new):
        return (old or []) + new

    class Sheet(BaseModel):
        items: list
        groups: list = []
        out: Annotated[list, extended] = Field(default_factory=list)

    class Job(BaseModel):
        item: str

    def work(job: Job):
        return {"out": [job.item.upper()]} if job.item else {}

    def spread(state):
        return [Send("work", Job(item=item)) for item in state.items]  # high: KEY305

    def gather(state):
        return {"groups": list(zip(state.items, state.out))}
    """
    assert_fix_mends(program(tmp_path, source, GRAPH.replace("(State)", "(Sheet)")))


def test_graph_nodes_and_router_in_three_modules(tmp_path):
    main = "from nodes import *\nfrom nodes import State, gather, work\nfrom routes import spread\n" + GRAPH
    checked = Program(tmp_path, main, nodes=HEAD + WORK + GATHER, routes="from langgraph.types import Send" + SPREAD)
    checked.assert_marks()
    checked.assert_fix_mends(f"assert builder.compile().invoke({{'items': ['a', '', 'b']}})['groups'] == {PAIRS}")


@pytest.mark.parametrize(
    ("parts", "reason"),
    **cases(
        sorted_first=(
            [ONE_EACH, SPREAD.replace('state["items"]', 'sorted(state["items"])'), GATHER],
            "position is lost",
        ),
        another_writer=([WORK, SPREAD, GATHER.replace('{"groups"', '{"out": ["end"], "groups"')], "another node"),
        also_started_by_name=(
            [WORK, SPREAD.replace("    return", '    if state.get("text"): return "work"\n    return'), GATHER],
            "also started",
        ),
    ),
)
def test_a_declined_fix_says_why(tmp_path, parts, reason):
    checked = program(tmp_path, *parts, GRAPH)
    checked.assert_marks()
    assert reason in checked.findings()[0].declined


@pytest.mark.parametrize(
    ("work", "gather"),
    **cases(
        count_out_of_sight=('def work(task):\n    return {"out": search(task["item"])}', GATHER),
        raises_instead=(WORK, GATHER.replace('"out"])', '"out"], strict=True)')),
    ),
)
def test_low_where_no_wrong_pair_is_sure(tmp_path, work, gather):
    program(tmp_path, work, SPREAD.replace("high", "low"), gather, GRAPH).assert_marks()


EITHER_NODE = """
def spread(state):
    sends = []
    for item in state["items"]:
        if item == "a":
            sends.append(Send("slow", {"item": item}))
        else:
            sends.append(Send("work", {"item": item}))
    return sends
"""


@pytest.mark.parametrize(
    ("work", "router"),
    **cases(
        one_each=(ONE_EACH, SPREAD),
        one_on_either_path=(WORK.replace("[]}", '[""]}'), SPREAD),
        appended_once=(
            'def work(task):\n    found = []\n    found.append(task["item"].upper())\n    return {"out": found}',
            SPREAD,
        ),
        set_on_a_local=(
            'def work(task):\n    new = {}\n    new["out"] = [task["item"].upper()]\n    return new',
            SPREAD,
        ),
        retried=('def work(task):\n    for _ in range(3):\n        return {"out": [task["item"].upper()]}', SPREAD),
        every_branch_takes_two_steps=('def work(task):\n    return Command(goto=Send("slow", task))', SPREAD),
        one_of_two_nodes=(ONE_EACH, EITHER_NODE),
    ),
)
def test_quiet_where_langgraph_keeps_the_order(tmp_path, work, router):
    checked = program(tmp_path, work, SLOW, router, GATHER, GRAPH, WITH_SLOW)
    assert pairs(checked) == [("a", "A"), ("", ""), ("b", "B")]
    assert "KEY305" not in [finding.code for finding in checked.findings()]


def test_a_notebook_that_defines_its_names_twice(tmp_path):
    quiet = SPREAD.replace("high: KEY305", "low: KEY302")
    program(tmp_path, ONE_EACH, quiet, GATHER, GRAPH, WORK, SPREAD, GATHER, GRAPH).assert_marks()


@pytest.mark.parametrize(
    "paired",
    **cases(
        derived_items='zip([item.strip() for item in state["items"]], state["out"])',
        derived_results='zip(state["items"], map(str, state["out"]))',
        up_to_the_shorter='[(state["items"][n], state["out"][n]) '
        'for n in range(min(len(state["items"]), len(state["out"])))]',
    ),
)
def test_sequences_that_follow_the_fields(tmp_path, paired):
    gather = GATHER.replace('zip(state["items"], state["out"])', paired)
    assert_fix_mends(program(tmp_path, WORK, SPREAD, gather, GRAPH))


@pytest.mark.parametrize("items", ['["a", "", "b"]', '{"a": 1, "": 2, "b": 3}'])
def test_items_from_outside_the_state(tmp_path, items):
    spread, gather = (part.replace('state["items"]', "ITEMS") for part in (SPREAD, GATHER))
    assert_fix_mends(program(tmp_path, f"ITEMS = {items}", WORK, spread, gather, GRAPH))


def test_a_node_that_both_stores_and_sends_the_items(tmp_path):
    plan = """
    def plan(state):
        items = "a,,b".split(",")
        return Command(update={"items": items}, goto=[Send("work", {"item": x}) for x in items])  # high: KEY305
    """
    graph = GRAPH.replace("add_conditional_edges(START, spread)", 'add_node(plan).add_edge(START, "plan")')
    assert_fix_mends(program(tmp_path, WORK, plan, GATHER, graph))


def test_quiet_where_every_path_assigns_one_result(tmp_path):
    work = """
    def work(task):
        update = {}
        if task["item"]:
            update["out"] = [task["item"].upper()]
        else:
            update["out"] = [None]
        return update
    """
    checked = program(tmp_path, work, SPREAD.replace("high: KEY305", "low: KEY302"), GATHER, GRAPH)
    checked.assert_marks()
    assert set(PAIRS) < set(pairs(checked))


SUBGRAPH = """
class Output(TypedDict):
    out: Annotated[list, operator.add]

class Inner(Output):
    item: str

inner = StateGraph(Inner, output_schema=Output).add_node("step", work).{entry}
work = inner.compile()
"""
ALWAYS = 'add_edge(START, "step")'


@pytest.mark.parametrize(
    ("work", "entry", "is_wrong"),
    **cases(
        no_result=(WORK, ALWAYS, True),
        ends_early=(ONE_EACH, 'add_conditional_edges(START, lambda task: "step" if task["item"] else END)', True),
        one_each=(ONE_EACH, ALWAYS, False),
    ),
)
def test_a_subgraph_as_the_worker(tmp_path, work, entry, is_wrong):
    subgraph = "from langgraph.graph import END" + SUBGRAPH.format(entry=entry)
    graph = GRAPH.replace("add_node(work)", 'add_node("work", subgraph)')
    checked = program(tmp_path, work, subgraph.replace("work = ", "subgraph = "), SPREAD, GATHER, graph)
    (finding,) = checked.findings()
    assert (("b", "B") not in pairs(checked), finding.code == "KEY305") == (is_wrong, is_wrong)


def test_a_helper_that_zips_its_parameters(tmp_path):
    helper = "def paired(keys, values):\n    return zip(keys, values)"
    assert_fix_mends(program(tmp_path, WORK, SPREAD, helper, GATHER.replace("zip", "paired"), GRAPH))
