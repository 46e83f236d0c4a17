import asyncio

import pytest
from graph_support import CACHED, HEAD, cases, load, program
from rule_support import Program

INPUT = {"items": ["a", "a", "b"], "groups": [["a", "a"], ["a", "a"]], "table": {"x": "a", "y": "a"}}
SPREAD = """
def spread(state):
    return [Send("work", {"item": item}) for item in state["items"]]  # high: KEY301
"""


def warm_run(checked):
    """The result of a second run, and the items that ran again for it."""
    loaded = load(checked)
    asyncio.run(loaded["graph"].ainvoke(INPUT))
    loaded["calls"].clear()
    return asyncio.run(loaded["graph"].ainvoke(INPUT))["out"], loaded["calls"]


def assert_fix_stops_reruns(checked):
    checked.assert_marks()
    result, reruns = warm_run(checked)
    assert reruns
    assert {fix.applicability for fix in checked.fix()} == {"unsafe"}
    assert warm_run(checked) == (result, []), checked.text
    assert checked.findings() == []


@pytest.mark.parametrize(
    "router",
    **cases(
        comprehension=SPREAD,
        keywords="""
        async def spread(state):
            return [Send(arg=dict(item=item), node="work") for item in state["items"] if item]  # high: KEY301
        """,
        loop_with_a_local="""
        def spread(state):
            sends = []
            for item in state["items"]:
                payload = {"item": item}
                send = Send("work", payload)  # high: KEY301
                sends += [send]
            return sends
        """,
        nested="""
        def spread(state):
            return [Send("work", {"item": item}) for group in state["groups"] for item in group]  # high: KEY301
        """,
        only_the_inner_loop_is_numbered="""
        def spread(state):
            sends = []
            for group in state["groups"]:
                sends.extend(Send("work", {"item": x, "n": n}) for n, x in enumerate(group))  # high: KEY301
            return sends
        """,
        tuple_target="""
        def spread(state):
            return [Send("work", {"item": a + b}) for a, b in state["groups"]]  # high: KEY301
        """,
        values_of_a_dict="""
        def spread(state):
            return [Send("work", {"item": value}) for _, value in state["table"].items()]  # high: KEY301
        """,
        unused_index="""
        def spread(state):
            return [Send("work", {"item": item}) for n, item in enumerate(state["items"])]  # high: KEY301
        """,
        index_that_only_chooses="""
        def spread(state):
            return [Send("work", {"item": state["items"][n]}) for n in range(len(state["items"]))]  # high: KEY301
        """,
        samples="""
        def spread(state):
            return [Send("work", {"item": "same"}) for _ in range(3)]  # high: KEY301
        """,
        payload_from_a_helper="""
        def task_for(item):
            return {"item": item, "slot": "top"}

        def spread(state):
            return [Send("work", task_for(item)) for item in state["items"]]  # high: KEY301
        """,
        send_from_a_helper="""
        def send_for(item: str):
            return Send("work", {"item": item})

        def spread(state):
            return [send_for(item) for item in state["items"]]  # high: KEY301
        """,
        typed_dict="""
        class Task(TypedDict):
            item: str
            slot: int

        def spread(state):
            return [Send("work", Task(item=item)) for item in state["items"]]  # high: KEY301
        """,
        items_that_are_payloads="""
        def spread(state):
            tasks = [{"item": item} for item in state["items"]]
            return [Send("work", task) for task in tasks]  # high: KEY301
        """,
        whole_state="""
        def spread(state):
            return [Send("work", state | {"item": item}) for item in state["items"]]  # high: KEY301
        """,
        copy_of_a_changed_dict="""
        def spread(state):
            task, sends = {}, []
            for item in state["items"]:
                task["item"] = item
                sends.append(Send("work", task.copy()))  # high: KEY301
            return sends
        """,
        generator_helper="""
        def each(items):
            for item in items:
                yield Send("work", {"item": item})  # high: KEY301

        def spread(state):
            return list(each(state["items"]))
        """,
        while_loop="""
        def spread(state):
            sends, last = [], 3
            while len(sends) < last:
                sends.append(Send("work", {"item": "same"}))  # high: KEY301
            return sends
        """,
        walrus="""
        def spread(state):
            return [Send("work", {"item": text}) for item in state["items"] if (text := item.strip())]  # high: KEY301
        """,
        enumeration_and_alias="""
        import enum
        from langgraph.graph.state import Send as Task

        class Nodes(enum.Enum):
            WORK = "work"

        def spread(state):
            return [Task(Nodes.WORK.value, {"item": item}) for item in state["items"]]  # high: KEY301
        """,
        method="""
        import langgraph.types

        class Router:
            TARGET = work.__name__

            def route(self, state):
                return [langgraph.types.Send(self.TARGET, {"item": x}) for x in state["items"]]  # high: KEY301

        spread = Router().route
        """,
        multiplied="""
        def spread(state):
            return len(state["items"]) * [Send("work", {"item": "same"})]  # high: KEY301
        """,
        mapped="""
        def spread(state):
            return list(map(lambda item: Send("work", {"item": item}), state["items"]))  # high: KEY301
        """,
        position_on_request="""
        def spread(state):
            sends = []
            for n, item in enumerate(state["items"]):
                task = {"item": item}
                if state.get("text"):
                    task["n"] = n
                sends.append(Send("work", task))  # high: KEY301
            return sends
        """,
        position_or_nothing="""
        def spread(state):
            pairs = enumerate(state["items"])
            return [Send("work", {"item": x, "n": n if state.get("text") else 0}) for n, x in pairs]  # high: KEY301
        """,
        different_items_with_equal_payloads="""
        def kind(item):
            return item.isalpha()

        def spread(state):
            return [Send("work", {"item": kind(item)}) for item in state["items"]]  # high: KEY301
        """,
        variable_named_count="""
        def spread(state):
            return [Send("work", {"item": count}) for count in state["items"]]  # high: KEY301
        """,
        lambda_router="""
        spread = lambda state: [Send("work", {"item": item}) for item in state["items"]]  # high: KEY301
        """,
    ),
)
def test_spellings_of_the_fan_out(tmp_path, router):
    assert_fix_stops_reruns(program(tmp_path, router, CACHED))


@pytest.mark.parametrize(
    "graph",
    **cases(
        chained="""
        graph = (
            StateGraph(State)
            .add_node(work, cache_policy=CachePolicy(ttl=60))
            .add_conditional_edges(START, spread)
            .compile(cache=InMemoryCache())
        )
        """,
        defaults_and_sequence="""
        builder = StateGraph(State).add_sequence([("work", work)])
        builder.set_conditional_entry_point(spread)
        builder.set_node_defaults(cache_policy=CachePolicy())
        graph = builder.compile(cache=InMemoryCache())
        """,
        factories="""
        def policy(ttl):
            return CachePolicy(ttl=ttl, key_func=lambda task: repr(sorted(task.items())))

        def add_workers(builder):
            builder.add_node(node="work", action=work, cache_policy=policy(5))

        builder = StateGraph(State)
        add_workers(builder)
        graph = builder.add_conditional_edges(START, spread).compile(cache=InMemoryCache())
        """,
        table_of_nodes="""
        POLICY = CachePolicy()
        builder = StateGraph(State)
        for name, action in {"work": work}.items():
            builder.add_node(name, action, cache_policy=POLICY)
        graph = builder.add_conditional_edges(START, path=spread).compile(cache=InMemoryCache())
        """,
        on_an_instance="""
        class App:
            def __init__(self):
                self.builder = StateGraph(State)
                self.builder.add_node("work", work, cache_policy=CachePolicy())
                self.builder.add_conditional_edges(START, spread)

            def compile(self, cache):
                return self.builder.compile(cache=cache)

        graph = App().compile(InMemoryCache())
        """,
    ),
)
def test_spellings_of_the_graph(tmp_path, graph):
    assert_fix_stops_reruns(program(tmp_path, SPREAD, graph))


def test_a_node_that_sends_by_command_to_a_worker_that_writes_its_payload_back(tmp_path):
    source = """
    class Task(TypedDict):
        repeat: int

    def echo(task: Task):
        calls.append(task["item"])
        return {**task, "out": [task["item"]]}

    def spread(state):
        return Command(goto=(Send("echo", {"item": item}) for item in state["items"]))  # high: KEY301

    builder = StateGraph(State).add_node(spread).add_edge(START, "spread")
    graph = builder.add_node(echo, cache_policy=CachePolicy()).compile(cache=InMemoryCache())
    """
    checked = program(tmp_path, source.replace("(Send", "[Send").replace('"]))', '"]])'))
    assert_fix_stops_reruns(checked)
    assert '"occurrence": ' in checked.text


def test_the_fix_follows_the_layout(tmp_path):
    before = """
def spread(state):
    sends = []
    for name, item in state["groups"]:
        sends.append(Send("work", {
            'name': name,
            'item': item,  # as given
        }))
    return sends
"""
    checked = program(tmp_path, before, CACHED)
    checked.fix()
    after = before.replace("    for name", "    repeats = collections.defaultdict(itertools.count)\n    for name")
    assert after.replace("given\n", "given\n            'repeat': next(repeats[repr((name, item))]),\n") in checked.text


def test_a_new_first_item_costs_one_call(tmp_path):
    checked = program(tmp_path, SPREAD, CACHED)
    checked.fix()
    loaded, items = load(checked), [{"page": n // 2} for n in range(20)]
    loaded["graph"].invoke({"items": items})
    loaded["calls"].clear()
    loaded["graph"].invoke({"items": ["new", *items]})
    assert loaded["calls"] == ["new"]


MODELS = """
import dataclasses
from typing import NamedTuple

class Row(NamedTuple):
    item: str

from dataclasses import dataclass
from pydantic import BaseModel, ConfigDict

@dataclass(frozen=True)
class Job:
    item: str

class Lax(BaseModel):
    item: str

class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")
    item: str

class Stricter(Strict):
    pass

def checked(given):
    return Stricter.model_validate(given)
"""


def reading(item):
    return f"def work(task):\n    calls.append({item})\n    return {{'out': [{item}]}}"


@pytest.mark.parametrize(
    ("payload", "item"),
    [
        ("Job(item)", "task.item"),
        ("Row(item)", "task.item"),
        ('dataclasses.replace(Job(""), item=item)', "task.item"),
        ('Lax(item="").model_copy(update={"item": item})', "task.item"),
        ("Lax(item=item)", "task.item"),
        ('{"item": item}', "Lax(**task).item"),
        ('{"item": item}', "Lax.model_validate(task).item"),
    ],
)
def test_payloads_with_a_class(tmp_path, payload, item):
    assert_fix_stops_reruns(program(tmp_path, MODELS, reading(item), SPREAD.replace('{"item": item}', payload), CACHED))


@pytest.mark.parametrize("item", ["Strict.model_validate(task)", "Strict(**task)", "checked(task)", "Job(**task)"])
def test_no_field_is_added_that_the_node_would_reject(tmp_path, item):
    (finding,) = program(tmp_path, MODELS, reading(item), SPREAD, CACHED).findings()
    assert "may raise on a new field" in finding.declined


@pytest.mark.parametrize("shadow", ["def next(): pass", "repr = None", "from mine import itertools"])
def test_no_name_is_called_that_is_shadowed(tmp_path, shadow):
    (finding,) = program(tmp_path, shadow, SPREAD, CACHED).findings()
    assert finding.declined
    assert finding.fix is None


@pytest.mark.parametrize(
    ("helper", "sends"),
    **cases(
        generator=(
            "def each(node, items):\n    for item in items:\n        yield Send(node, {'item': item})  # high: KEY301",
            'list(each("work", state["items"]))',
        ),
        one_send=(
            "def each(item):\n    return Send('work', {'item': item})  # high: KEY301",
            '[each(item) for item in state["items"]]',
        ),
    ),
)
def test_a_helper_in_another_module(tmp_path, helper, sends):
    router = f"from fan import each\n\ndef spread(state):\n    return {sends}"
    checked = program(tmp_path, router, CACHED, fan=f"from langgraph.types import Send\n\n{helper}\n")
    checked.assert_marks()
    checked.assert_fix_mends(f"graph.invoke({INPUT}); calls.clear(); graph.invoke({INPUT}); assert not calls")


@pytest.mark.parametrize(
    ("written", "source", "mark"),
    [
        ('sorted(set(state["items"]))', '"plan"', ""),
        ('sorted(state["items"])', '"plan"', "  # high: KEY301"),
        ('sorted(set(state["items"]))', "START", "  # high: KEY301"),
    ],
)
def test_items_that_an_earlier_node_made_distinct(tmp_path, written, source, mark):
    plan = f'builder.add_node("plan", lambda state: {{"items": {written}}}).add_edge(START, "plan")\ngraph ='
    graph = CACHED.replace("START", source).replace("graph =", plan)
    checked = program(tmp_path, SPREAD.replace("  # high: KEY301", mark), graph)
    checked.assert_marks()
    assert bool(warm_run(checked)[1]) == bool(mark)


def test_the_router_may_import_the_graphs_names_and_a_re_exported_send(tmp_path):
    router = """
    from compat import Send
    from graphs import WORKER

    def spread(state):
        return [Send(WORKER, {"item": item}) for item in state["items"]]  # high: KEY301
    """
    graphs = HEAD + 'WORKER = "work"\nbuilder = StateGraph(State).add_node(WORKER, work, cache_policy=CachePolicy())\n'
    Program(tmp_path, router, graphs=graphs, compat="from langgraph.constants import Send").assert_marks()


def test_the_graph_may_import_the_router_through_a_package(tmp_path):
    graphs = "from routes import spread\n" + HEAD + CACHED
    others = {"routes____init__": "from .fan import spread", "routes__fan": "from langgraph.types import *\n" + SPREAD}
    Program(tmp_path, graphs, **others).assert_marks()


@pytest.mark.parametrize(
    ("router", "graph", "reason"),
    **cases(
        the_key_skips_it=(SPREAD, CACHED.replace("Policy()", "Policy(key_func=lambda task: task['item'])"), "key_func"),
        no_dict=(
            SPREAD.replace('{"item": item}', "item"),
            CACHED.replace(", work,", ", lambda item: {'out': [item]},"),
            "a dict",
        ),
        unpacked=(SPREAD, CACHED.replace(", work,", ", lambda task: run(**task),"), "unpacks"),
    ),
)
def test_no_fix_where_a_new_field_would_not_help(tmp_path, router, graph, reason):
    checked = program(tmp_path, router, graph)
    checked.assert_marks()
    (finding,) = checked.findings()
    assert finding.fix is None
    assert reason in finding.declined


def test_low_where_the_key_function_skips_the_position(tmp_path):
    router = """
    def spread(state):
        return [Send("work", {"item": x, "n": n}) for n, x in enumerate(state["items"])]  # low: KEY301
    """
    checked = program(tmp_path, router, CACHED.replace("Policy()", "Policy(key_func=lambda task: task['item'])"))
    checked.assert_marks()
    assert warm_run(checked)[1] == ["a"]


@pytest.mark.parametrize(
    "sends",
    [
        '[Send("work", {"item": x, "n": n}) for n, x in enumerate(state["items"], 1)]',
        '[Send("work", {"item": x, "name": f"task-{n + 1}"}) for n, x in enumerate(state["items"])]',
        '[Send("work", {"item": pair}) for pair in enumerate(state["items"])]',
        '[Send("work", {"item": x, "n": n}) for n, x in zip(itertools.count(), state["items"])]',
        '[Send("work", {"item": x, "n": state["items"][:n].count(x)}) for n, x in enumerate(state["items"])]',
        '[Send("work", {"item": x, "run": uuid.uuid4().hex}) for x in state["items"]]',
        '[Send("work", {"item": x, "at": (i, j)}) for i, g in enumerate(state["groups"]) for j, x in enumerate(g)]',
        '[Send("work", {"item": x}) for x in dict.fromkeys(state["items"])]',
        '[Send("work", {"item": x}) for x in sorted({x.lower() for x in state["items"]})[:5]]',
        '[Send("work", {"item": x}) for x in [x for x in set(state["items"]) if x]]',
        '[Send("work", {"item": x}) for x in state["tags"]]',
        '[Send("work", {"item": x}) for x in state.get("table") or []]',
        '[Send("work", {"item": v, "name": k}) for k, v in sorted(state["table"].items())]',
        '[Send("work", {"item": x}) for x in ("a", "b")]',
        '[Send("work", {"item": x}) for x in LANGUAGES]',
        '[Send("work", {"item": x}) for x in Colour]',
        '[Send("work", {"item": x}) for x in without_repeats(state["items"])]',
        '[Send("work", {"item": x}) for x in os.listdir(state["text"])]',
        '[Send("work", {"item": (x, n)}) for x, n in itertools.product(LANGUAGES, range(2))]',
        '[Send("work", {"item": x["text"], "id": x["id"]}) for x in state["items"]]',
        '[Send("work", {"item": call}) for call in state["items"][-1].tool_calls]',
        '[Send("work", task) for task in [{"item": x, "n": n} for n, x in enumerate(state["items"])]]',
        '[Send(name, state) for name in state["items"]]',
        '[Send("work", {"item": 1}), Send("work", {"item": 2})]',
        '[mail.Send("work", {"item": x}) for x in state["items"]]',
    ],
)
def test_quiet_where_payloads_differ(tmp_path, sends):
    around = """
    import enum, itertools, mail, os, uuid

    LANGUAGES = ["de", "fr"]

    class Colour(enum.Enum):
        RED = 1

    def without_repeats(items):
        return list(set(items))
    """
    assert program(tmp_path, around, f"def spread(state):\n    return {sends}", CACHED).findings() == []


@pytest.mark.parametrize(
    "turn",
    **cases(
        counter='n += 1; sends.append(Send("work", {"item": x, "n": n}))',
        length='sends.append(Send("work", {"item": x, "n": len(sends)}))',
        occurrences='seen[x] = seen.get(x, 0) + 1; sends.append(Send("work", {"item": x, "n": seen[x]}))',
        set_later='task = {"item": x}; task["n"] = len(sends); sends.append(Send("work", task))',
        repeats_skipped='if x not in seen: seen[x] = 1; sends.append(Send("work", {"item": x}))',
        returns_the_first='if x: return Send("work", {"item": x})',
        stops_at_the_first='if x: sends.append(Send("work", {"item": x})); break',
        one_run_each='graph.invoke(Command(goto=Send("work", {"item": x})))',
        one_list_each='sends = []; sends.append(Send("work", {"item": x})); graph.invoke(Command(goto=sends))',
    ),
)
def test_quiet_loops(tmp_path, turn):
    router = f"""
    def spread(state):
        sends, seen, n = [], {{}}, 0
        for x in state["items"]:
            {turn}
        return sends
    """
    assert program(tmp_path, router, CACHED).findings() == []


def test_no_field_is_added_to_a_tuple_that_the_node_unpacks(tmp_path):
    spread = SPREAD.replace('{"item": item}', "Row(item)")
    (finding,) = program(tmp_path, MODELS, reading("[*task]"), spread, CACHED).findings()
    assert "every field" in finding.declined


OWN_STATE = """
from pydantic import BaseModel

class State(BaseModel):
    items: list = []
    item: str = ""
    out: Annotated[list, operator.add] = []
"""
COPIES_OF_THE_STATE = """
def spread(state):
    return [Send("work", state.model_copy(update={"item": item})) for item in state.items]  # high: KEY301
"""


def test_payloads_that_are_copies_of_the_state(tmp_path):
    head = HEAD.replace("class State(", "class Unused(")
    assert_fix_stops_reruns(Program(tmp_path, head + OWN_STATE + reading("task.item") + COPIES_OF_THE_STATE + CACHED))


def test_no_field_is_added_to_a_state_that_the_tasks_write_back(tmp_path):
    head, work = HEAD.replace("class State(", "class Unused("), "def work(task):\n    return task"
    (finding,) = Program(tmp_path, head + OWN_STATE + work + COPIES_OF_THE_STATE + CACHED).findings()
    assert "every field" in finding.declined


HELD = 'one = Send("work", {"item": "a"})  # high: KEY301'


def router_of(lines):
    return "import itertools\ndef spread(state):\n    " + "\n    ".join(lines)


@pytest.mark.parametrize(
    "lines",
    **cases(
        variable=[HELD, "return [one] * 3"],
        variable_in_a_comprehension=[HELD, "return [one for _ in range(3)]"],
        variable_in_a_loop=["sends = []", HELD, "for _ in range(3):", "    sends.append(one)", "return sends"],
        payloads=['tasks = [{"item": "a"}] * 3', 'return [Send("work", task) for task in tasks]  # high: KEY301'],
        tuple=['return (Send("work", {"item": "a"}),) * 3  # high: KEY301'],
        repeat=['return list(itertools.repeat(Send("work", {"item": "a"}), 3))  # high: KEY301'],
        comprehension=['return [Send("work", {"item": x}) for x in ("a", "b")] * 2  # high: KEY301'],
        two_items=[
            'return 2 * [Send("work", {"item": "a"}),  # high: KEY301',
            'Send("work", dict(item="b"))]  # high: KEY301',
        ],
        later_clause=['return [s for x in state["items"] for s in [Send("work", {"item": x})]]  # high: KEY301'],
    ),
)
def test_copies_of_a_send(tmp_path, lines):
    assert_fix_stops_reruns(program(tmp_path, router_of(lines), CACHED))


def test_a_send_is_not_moved_past_other_code(tmp_path):
    (finding,) = program(tmp_path, router_of([HELD, "state.clear()", "return [one] * 3"]), CACHED).findings()
    assert "made apart" in finding.declined


def test_a_helper_that_is_mapped_over_the_items(tmp_path):
    helper = 'def send(item):\n    return Send("work", {"item": item})'
    checked = program(tmp_path, helper, router_of(['return list(map(send, state["items"]))']), CACHED)
    (finding,) = checked.findings()
    assert (finding.code, warm_run(checked)[1]) == ("KEY301", ["a"])
    assert "`map`" in finding.declined


def sent_as_they_are(kind):
    lines = [f'jobs = [{kind}(item=item) for item in state["items"]]', 'return [Send("work", job) for job in jobs]']
    return router_of(lines) + "  # high: KEY301"


@pytest.mark.parametrize("kind", ["Job", "Row", "Lax"])
def test_items_that_are_records_already(tmp_path, kind):
    assert_fix_stops_reruns(program(tmp_path, MODELS, reading("task.item"), sent_as_they_are(kind), CACHED))


def test_no_field_is_added_to_a_part_of_another_model(tmp_path):
    answer = "class Answer(BaseModel):\n    jobs: list[Lax]"
    (finding,) = program(tmp_path, MODELS, answer, reading("task.item"), sent_as_they_are("Lax"), CACHED).findings()
    assert "schema for other code" in finding.declined
