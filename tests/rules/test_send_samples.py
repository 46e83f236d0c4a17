"""KEY301 for equal calls that are meant as independent samples."""

import pytest
from graph_support import cases, load, program
from langchain_core.globals import set_llm_cache

HIGH = "  # high: KEY301"
DRAWS = """
import itertools
from langchain_core.caches import InMemoryCache as ModelCache
from langchain_core.globals import set_llm_cache
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.output_parsers import StrOutputParser
from langgraph.func import entrypoint, task

draws = map(str, itertools.count())
model = GenericFakeChatModel(messages=draws)

@task(cache_policy=CachePolicy())
def draft(prompt: str):
    return next(draws)
"""
MODEL_CACHE = "set_llm_cache(ModelCache())"
SUBGRAPH = """
class Inner(TypedDict, total=False):
    item: str
    out: Annotated[list, operator.add]

inner = StateGraph(Inner).add_node("draw", lambda state: {"out": [next(draws)]}, cache_policy=CachePolicy())
job = inner.add_edge(START, "draw").compile(cache=InMemoryCache())
"""


@pytest.fixture(autouse=True)
def no_model_cache_is_left():
    yield
    set_llm_cache(None)


def worker(result):
    return f'def job(given):\n    return {{"out": [{result}]}}'


def graph(mark=HIGH, payload='{"item": "idea"}', cache="cache=InMemoryCache()"):
    return f"""
    def spread(state):
        return [Send("work", {payload}) for n in range(3)]{mark}

    graph = StateGraph(State).add_node("work", job).add_conditional_edges(START, spread).compile({cache})
    """


def entry(lines, cache="cache=InMemoryCache()"):
    return f"@entrypoint({cache})\ndef graph(state):\n    " + "\n    ".join([*lines, 'return {"out": out}'])


def different_samples(checked):
    invoke = load(checked)["graph"].invoke
    invoke({"text": "idea"})
    return len(set(invoke({"text": "idea"})["out"]))


@pytest.mark.parametrize(
    "parts",
    **cases(
        task_in_a_comprehension=[entry([f'out = [draft("idea").result() for _ in range(3)]{HIGH}'])],
        copies_of_an_item=[entry([f'out = [draft(text).result() for text in ["idea"] * 3]{HIGH}'])],
        task_in_a_loop=[
            entry(
                [
                    "out = []",
                    "for _ in range(3):",
                    '    text = state["text"]',
                    f"    out.append(draft(text).result()){HIGH}",
                ]
            )
        ],
        task_made_by_a_call=[
            "def write(prompt):\n    return next(draws)",
            "sample_one = task(write, cache_policy=CachePolicy())",
            entry([f'out = [sample_one("idea").result() for _ in range(3)]{HIGH}']),
        ],
        copies_in_a_variable=[entry(['texts = ["a"] * 3', f"out = [draft(text).result() for text in texts]{HIGH}"])],
        copies_from_an_earlier_node=[
            worker('draft(given["item"]).result()'),
            'def plan(state):\n    return {"items": [state["text"]] * 3}',
            graph(payload='{"item": n}')
            .replace("range(3)", 'state["items"]')
            .replace(
                "add_conditional_edges(START", 'add_node(plan).add_edge(START, "plan").add_conditional_edges("plan"'
            ),
        ],
        until_there_are_enough=[
            entry(["out = []", "while len(out) < 3:", f'    out.append(draft("idea").result()){HIGH}'])
        ],
        tallied=[
            "from collections import Counter",
            entry(
                ["out = Counter()", "for _ in range(3):", f'    vote = draft("a").result(){HIGH}', "    out[vote] += 1"]
            ),
        ],
        batch=[MODEL_CACHE, entry([f'out = [each.content for each in model.batch(["idea"] * 3)]{HIGH}'])],
        model_given_to_a_factory=[
            MODEL_CACHE,
            "def make(llm):\n    def job(given):\n        return {'out': [llm.invoke('a').content]}\n    return job",
            "job = make(model)",
            graph(),
        ],
        item_written_out_thrice=[
            worker('draft(given["item"]).result()'),
            graph(payload='{"item": n}').replace("range(3)", '["idea", "idea", "idea"]'),
        ],
        task_in_a_worker=[worker('draft(given["item"]).result()'), graph()],
        number_that_stops_at_the_worker=[
            worker('draft(given["item"]).result()'),
            graph(payload='{"item": "a", "n": n}'),
        ],
        subgraph=[SUBGRAPH, graph()],
        number_that_the_subgraph_drops=[SUBGRAPH, graph(payload='{"item": "a", "n": n}')],
        subgraph_that_a_worker_invokes=[
            SUBGRAPH.replace("job =", "drawing ="),
            worker('*drawing.invoke({"item": given["item"]})["out"]'),
            graph(),
        ],
        model_that_others_use=[MODEL_CACHE, "other = model.bind()", worker('model.invoke("a").content'), graph()],
        chain_made_elsewhere=[
            MODEL_CACHE,
            "chain = model | StrOutputParser()",
            "def ask(text):\n    return chain.invoke(text)",
            worker('ask(given["item"])'),
            graph(),
        ],
        model_in_a_worker=[MODEL_CACHE, worker('model.invoke(given["item"]).content'), graph(cache="")],
        model_in_a_chain=[MODEL_CACHE, worker('(model | StrOutputParser()).invoke(given["item"])'), graph(cache="")],
        model_with_its_own_cache=[
            "model = GenericFakeChatModel(messages=draws, cache=ModelCache())",
            entry([f'out = [model.invoke("idea").content for _ in range(3)]{HIGH}']),
        ],
    ),
)
def test_samples_differ_after_the_fix(tmp_path, parts):
    checked = program(tmp_path, DRAWS, *parts)
    checked.assert_marks()
    assert different_samples(checked) == 1
    checked.fix("KEY301")
    assert different_samples(checked) == 3, checked.text


@pytest.mark.parametrize(
    "parts",
    **cases(
        numbered=[entry(['out = [draft(f"idea {n}").result() for n in range(3)]'])],
        no_cache=[entry(['out = [draft("idea").result() for _ in range(3)]'], cache="")],
        refined=[
            entry(
                ['out, text = [], "a"', "for _ in range(3):", "    text = draft(text).result()", "    out.append(text)"]
            )
        ],
        new_input_each_time=[
            entry(['out, left = [], list("abc")', "for _ in range(3):", "    out.append(draft(left.pop()).result())"])
        ],
        numbered_copies=[entry(['out = [draft(f"{n}{x}").result() for n, x in enumerate(["a"] * 3)]'])],
        numbered_batch=[MODEL_CACHE, entry(["out = [m.content for m in model.batch([str(n) for n in range(3)])]"])],
        common_input=[entry(['out = [model.invoke(draft("a").result()).content for _ in range(3)]'])],
        common_input_of_a_worker=[worker('model.invoke(draft(given["item"]).result()).content'), graph("")],
        shards=[worker('draft("a").result() + "xyz"[given["n"]]'), graph("", '{"n": n}')],
        graph_without_a_cache=[worker('draft(given["item"]).result()'), graph("", cache="")],
        subgraph_inherits_no_cache=[SUBGRAPH.replace("cache=InMemoryCache()", ""), graph("")],
        no_model_cache=[worker('model.invoke(given["item"]).content'), graph("")],
        model_opts_out=[
            MODEL_CACHE,
            "model = GenericFakeChatModel(messages=draws, cache=False)",
            worker('model.invoke(given["item"]).content'),
            graph(""),
        ],
    ),
)
def test_quiet_where_the_results_differ(tmp_path, parts):
    checked = program(tmp_path, DRAWS, *parts)
    assert different_samples(checked) == 3
    assert "KEY301" not in [finding.code for finding in checked.findings()]


def test_equal_items_may_share_a_tasks_result(tmp_path):
    assert program(tmp_path, DRAWS, entry(['out = [draft(x).result() for x in state["items"]]'])).findings() == []


def test_no_field_is_added_to_a_schema_that_the_parent_shares(tmp_path):
    (finding,) = program(tmp_path, DRAWS, SUBGRAPH.replace("(Inner)", "(State)"), graph()).findings()
    assert "clash" in finding.declined


def test_a_task_that_only_computes_draws_no_samples(tmp_path):
    double = "@task(cache_policy=CachePolicy())\ndef double(n):\n    calls.append(n)\n    return 2 * n"
    checked = program(tmp_path, DRAWS, double, entry(["out = [double(n).result() for n in (1, 1, 2)]"]))
    assert checked.findings() == []
