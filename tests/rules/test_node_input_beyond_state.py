"""KEY304 for routers, factories and tasks."""

import pytest
from graph_support import cases, load, program

HIGH = "  # high: KEY304 language"
BY_TEXT = 'CachePolicy(key_func=lambda state: state["text"])'


def translations(checked):
    loaded = load(checked)
    return [loaded["run"](language) for language in ("fr", "de", "fr")], len(loaded["calls"])


def assert_fix_mends(checked):
    checked.assert_marks()
    assert translations(checked) == (["fr"] * 3, 1)
    checked.fix()
    assert translations(checked) == (["fr", "de", "fr"], 2), checked.text
    assert checked.findings() == []


def routed(policy=BY_TEXT, mark=HIGH, annotation="", written="items"):
    return f"""
    class Text(TypedDict):
        text: str

    def clean(state{annotation}):
        calls.append(1)
        return {{"{written}": state["text"]}}

    def route(state: State):
        return state["language"]

    builder = StateGraph(State).add_node(clean, cache_policy={policy}){mark}
    builder.add_node("fr", lambda state: {{"out": ["fr"]}}).add_node("de", lambda state: {{"out": ["de"]}})
    graph = builder.add_edge(START, "clean").add_conditional_edges("clean", route).compile(cache=InMemoryCache())

    def run(language):
        return graph.invoke({{"text": "tea", "language": language}})["out"][0]
    """


def test_a_router_after_a_cached_node(tmp_path):
    assert_fix_mends(program(tmp_path, routed()))


def test_a_router_that_reads_more_than_the_nodes_schema(tmp_path):
    checked = program(tmp_path, routed("CachePolicy()", annotation=": Text"))
    checked.assert_marks()
    assert translations(checked)[0] == ["fr"] * 3
    assert checked.findings()[0].declined


@pytest.mark.parametrize("source", [routed("CachePolicy()", ""), routed(mark="", written="language")])
def test_quiet_where_the_key_decides_the_route(tmp_path, source):
    assert program(tmp_path, source).findings() == []


def factory(action="translate", policy="CachePolicy()", mark=HIGH, name='"translate"', cache="CACHE"):
    return f"""
    from functools import partial

    CACHE = InMemoryCache()

    def into(target, state):
        calls.append(1)
        return {{"out": [target + state["text"]]}}

    def made_for(target):
        return lambda state: into(target, state)

    class Translator:
        def __init__(self, target):
            self.target = target

        def __call__(self, state):
            return into(self.target, state)

    def build(language):
        def translate(state):
            return into(language, state)

        builder = StateGraph(State).add_node({name}, {action}, cache_policy={policy}){mark}
        return builder.add_edge(START, {name}).compile(cache={cache})

    def run(language):
        return build(language).invoke({{"text": ""}})["out"][0]
    """


@pytest.mark.parametrize(
    "source",
    **cases(
        closure=factory(),
        key_function=factory(policy=BY_TEXT),
        partial=factory("partial(into, language)"),
        node_factory=factory("made_for(language)"),
        callable_object=factory("Translator(language)"),
    ),
)
def test_graphs_from_one_factory(tmp_path, source):
    assert_fix_mends(program(tmp_path, source))


def test_graphs_from_instances_of_one_class(tmp_path):
    source = """
    CACHE = InMemoryCache()

    class App:
        def __init__(self, language):
            self.language = language
            builder = StateGraph(State)
            builder.add_node(self.translate, cache_policy=CachePolicy())  # high: KEY304 self.language
            self.graph = builder.add_edge(START, "translate").compile(cache=CACHE)

        def translate(self, state):
            calls.append(1)
            return {"out": [self.language + state["text"]]}

    def run(language):
        return App(language).graph.invoke({"text": ""})["out"][0]
    """
    assert_fix_mends(program(tmp_path, source))


def test_two_graphs_that_are_written_out(tmp_path):
    source = """
    def made_for(language):
        def translate(state):
            calls.append(1)
            return {"out": [language]}

        return translate

    cache = InMemoryCache()
    french = StateGraph(State).add_node("translate", made_for("fr"), cache_policy=CachePolicy())
    german = StateGraph(State)
    german.add_node("translate", made_for("de"), cache_policy=CachePolicy())  # high: KEY304 language
    graphs = {
        "fr": french.add_edge(START, "translate").compile(cache=cache),
        "de": german.add_edge(START, "translate").compile(cache=cache),
    }

    def run(language):
        return graphs[language].invoke({"text": ""})["out"][0]
    """
    assert_fix_mends(program(tmp_path, source))


@pytest.mark.parametrize(
    "source",
    **cases(
        own_cache=factory(mark="", cache="InMemoryCache()"),
        in_the_name=factory(mark="", name='f"into_{language}"'),
        in_the_key=factory(mark="", policy="CachePolicy(key_func=lambda state: language + state['text'])"),
    ),
)
def test_quiet_where_graphs_share_no_entry(tmp_path, source):
    checked = program(tmp_path, source)
    assert translations(checked)[0] == ["fr", "de", "fr"]
    assert checked.findings() == []


def test_low_where_only_one_graph_is_built(tmp_path):
    source = factory(mark=HIGH.replace("high", "low")).replace("build(language).", "graph.")
    program(tmp_path, source, "graph = build(input())").assert_marks()


def with_task(key, mark=HIGH):
    return f"""
    from langgraph.func import entrypoint, task

    @task(cache_policy=CachePolicy(key_func={key})){mark}
    def translate(text, language):
        calls.append(1)
        return language + text

    @entrypoint(cache=InMemoryCache())
    def main(language):
        return translate("", language).result()

    run = main.invoke
    """


@pytest.mark.parametrize(
    "key",
    [
        "lambda text, language: text",
        "lambda given, _: f'v1:{given}'",
        "lambda text, *rest: text",
        "lambda *args: args[0]",
    ],
)
def test_a_tasks_key_function(tmp_path, key):
    assert_fix_mends(program(tmp_path, with_task(key)))


@pytest.mark.parametrize("key", ["lambda a, b: a + b", "lambda *args, **kwargs: repr((args, kwargs))", "out_of_sight"])
def test_quiet_where_a_tasks_key_holds_all_arguments(tmp_path, key):
    assert program(tmp_path, with_task(key, "")).findings() == []
