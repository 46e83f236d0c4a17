import asyncio

import pytest
from graph_support import HEAD, cases, load, program
from rule_support import Program

from keylint.config.conventions import Conventions
from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source

TRANSLATE = """
def translate(state):
    calls.append(1)
    return {"out": [state["language"] + state["text"]]}
"""
BY_TEXT = 'CachePolicy(key_func=lambda state: state["text"])'
MISSES = "  # high: KEY304 language"


def graph(policy=BY_TEXT, mark="", action="translate", schema="State", cache="cache=InMemoryCache()"):
    return f"""
builder = StateGraph({schema})
builder.add_node("translate", {action}, cache_policy={policy}){mark}
graph = builder.add_edge(START, "translate").compile({cache})
"""


def runs(checked):
    loaded = load(checked)
    states = ({"text": "tea", "language": language} for language in ("fr", "de", "fr"))
    return [asyncio.run(loaded["graph"].ainvoke(state))["out"][0] for state in states], len(loaded["calls"])


def assert_fix_mends(checked):
    checked.assert_marks()
    assert runs(checked) == (["frtea"] * 3, 1)
    checked.fix()
    assert runs(checked) == (["frtea", "detea", "frtea"], 2), checked.text


KEYS = """
import hashlib

def by_text(given) -> bytes:
    if not given.get("text"):
        return b""
    return hashlib.sha256(given["text"].encode()).digest()

def policy(ttl):
    def key(state):
        return f"{state['text']}".encode()

    return CachePolicy(key_func=key, ttl=ttl)

POLICY = CachePolicy(key_func=by_text)
"""


@pytest.mark.parametrize(
    "policy",
    [
        BY_TEXT,
        "POLICY",
        "policy(60)",
        "CachePolicy(key_func=lambda s: f'v1|{s[\"text\"]}')",
        'CachePolicy(key_func=lambda s: repr((s["text"],)))',
        'CachePolicy(key_func=lambda s: s["text"] + str(len(s["language"])))',
        'CachePolicy(key_func=operator.itemgetter("text"))',
    ],
)
def test_spellings_of_the_key(tmp_path, policy):
    assert_fix_mends(program(tmp_path, KEYS, TRANSLATE, graph(policy, MISSES)))


@pytest.mark.parametrize(
    ("node", "action"),
    **cases(
        through_a_helper=(
            """
            def prefix(given):
                return given.get("language", "en")

            async def translate(state):
                calls.append(1)
                text = state["text"]
                return Command(update={"out": [prefix(state) + text]})
            """,
            "translate",
        ),
        by_a_branch=(
            """
            def translate(state):
                calls.append(1)
                if state["language"] == "fr":
                    return {"out": ["fr" + state["text"]]}
                return {"out": ["de" + state["text"]]}
            """,
            "translate",
        ),
        named_field=("FIELD = 'language'" + TRANSLATE.replace('"language"', "FIELD"), "translate"),
        method=(
            "class Agent:" + TRANSLATE.replace("\n", "\n    ").replace("(state", "(self, state"),
            "Agent().translate",
        ),
        callable_object=(
            "class Agent:" + TRANSLATE.replace("\n", "\n    ").replace("translate(", "__call__(self, "),
            "Agent()",
        ),
        partial=(
            "from functools import partial" + TRANSLATE.replace("(state", "(model, state"),
            "partial(translate, 1)",
        ),
        factory=("def make():" + TRANSLATE.replace("\n", "\n    ") + "return translate", "make()"),
    ),
)
def test_spellings_of_the_node(tmp_path, node, action):
    assert_fix_mends(program(tmp_path, node, graph(mark=MISSES, action=action)))


def test_state_with_attributes(tmp_path):
    source = """
    from dataclasses import dataclass, field

    @dataclass
    class Job:
        text: str
        language: str
        out: list = field(default_factory=list)

    def translate(job):
        calls.append(1)
        return {"out": [job.language + job.text]}
    """
    checked = program(tmp_path, source, graph("CachePolicy(key_func=lambda job: job.text)", MISSES, schema="Job"))
    assert_fix_mends(checked)
    assert "lambda job: repr((job.text, job.language))" in checked.text


def test_a_constant_key(tmp_path):
    policy = 'CachePolicy(key_func=lambda _: "all")'
    assert_fix_mends(program(tmp_path, TRANSLATE, graph(policy, MISSES + " text")))


def test_a_default_policy_also_serves_a_node_that_lacks_the_field(tmp_path):
    source = f"""
    class Text(TypedDict):
        text: str

    def count(state: Text):
        return {{"items": [len(state["text"])]}}

    builder = StateGraph(State).set_node_defaults(cache_policy={BY_TEXT})
    builder.add_sequence([count, translate]){MISSES}
    graph = builder.add_edge(START, "count").compile(cache=InMemoryCache())
    """
    assert_fix_mends(program(tmp_path, TRANSLATE, source))


def test_node_and_key_function_in_other_modules(tmp_path):
    main = "import keys\nfrom nodes import translate\n" + HEAD + graph("CachePolicy(key_func=keys.by_text)", MISSES)
    keys = 'def by_text(state):\n    return state["text"]\n'
    checked = Program(tmp_path, main, nodes="calls = []" + TRANSLATE, keys=keys)
    checked.assert_marks()
    checked.fix()
    assert checked.paths[2].read_text() == keys.replace('state["text"]', 'repr((state["text"], state.get("language")))')


@pytest.mark.parametrize(
    ("parameter", "read", "missing"),
    [
        (", config", 'config["configurable"]["language"]', "config['configurable']['language']"),
        (", *, config", 'config.get("configurable", {}).get("language")', "config['configurable']['language']"),
        (", runtime", 'runtime.context["language"]', "runtime.context['language']"),
        ("", 'get_config()["configurable"]["language"]', "get_config()['configurable']['language']"),
    ],
)
@pytest.mark.parametrize(("opening", "policy"), [("def", "CachePolicy(ttl=9)"), ("async def", BY_TEXT)])
def test_settings_of_the_run(tmp_path, parameter, read, missing, opening, policy):
    node = f"""
    from langgraph.config import get_config

    {opening} translate(state{parameter}):
        calls.append(1)
        return {{"out": [{read} + state["text"]]}}
    """
    checked = program(tmp_path, node, graph(policy, f"  # high: KEY304 {missing}"))
    checked.assert_marks()
    assert configured_runs(checked) == (["fra"] * 3, 1)
    checked.fix()
    assert configured_runs(checked) == (["fra", "dea", "fra"], 2), checked.text
    assert checked.findings() == []


def configured_runs(checked):
    loaded, given = load(checked), [{"language": language} for language in ("fr", "de", "fr")]
    started = (loaded["graph"].ainvoke({"text": "a"}, {"configurable": each}, context=each) for each in given)
    return [asyncio.run(run)["out"][0] for run in started], len(loaded["calls"])


def node(*lines):
    return "def translate(state, config, runtime):\n    " + "\n    ".join(lines)


@pytest.mark.parametrize(
    ("source", "built"),
    **cases(
        no_cache=(TRANSLATE, graph(mark="  # low: KEY304 language", cache="")),
        whole_input=(node('return {"out": render(state)}'), graph(mark="  # low: KEY304 state")),
        a_client=(node('return {"out": state["model"].ask(state["text"])}'), graph(mark="  # low: KEY304 model")),
        case_is_folded=(
            node('return {"out": state["text"]}'),
            graph(BY_TEXT.replace("]", "].lower()"), "  # low: KEY304 text"),
        ),
        keyed_by_its_id=(
            node('return {"out": state["page_text"]}'),
            graph(BY_TEXT.replace("text", "page_id"), "  # low: KEY304 page_text"),
        ),
    ),
)
def test_low_where_it_may_be_harmless(tmp_path, source, built):
    program(tmp_path, source, built).assert_marks()


@pytest.mark.parametrize(
    "policy",
    [
        "None",
        "CachePolicy(ttl=5)",
        "out_of_sight()",
        "CachePolicy(key_func=out_of_sight)",
        "CachePolicy(key_func=repr)",
        "CachePolicy(key_func=lambda s: json.dumps(s, sort_keys=True))",
        "CachePolicy(key_func=lambda s: '{text}{language}'.format(**s))",
        "CachePolicy(key_func=lambda s: s['text'].strip() + s.get('language', ''))",
        "CachePolicy(key_func=lambda s: '|'.join(s[name] for name in ('text', 'language')))",
    ],
)
def test_quiet_where_the_key_may_hold_it_all(tmp_path, policy):
    assert program(tmp_path, TRANSLATE, graph(policy)).findings() == []


@pytest.mark.parametrize(
    "lines",
    **cases(
        only_logged=['print(state["language"], config["configurable"]["thread_id"])', 'return {"out": state["text"]}'],
        config_handed_on=['return {"out": model.invoke(state["text"], config)}'],
        callbacks_handed_on=['return {"out": model.invoke(state["text"], config["callbacks"])}'],
        progress=['runtime.stream_writer(state["language"])', 'return {"out": state["text"]}'],
        set_before_it_is_read=['state["language"] = detect(state["text"])', 'return {"out": state["language"]}'],
        part_of_a_keyed_field=['return {"out": state["text"][0].upper()}'],
    ),
)
def test_quiet_where_the_result_needs_only_the_key(tmp_path, lines):
    assert program(tmp_path, node(*lines), graph()).findings() == []


def test_a_cached_node_is_listed_as_a_site(tmp_path):
    main = "from nodes import translate\n" + HEAD + graph()
    checked = Program(tmp_path, main, nodes="calls = []" + TRANSLATE)
    outcome = Analyzer().check(Source.read(checked.paths[0]), Conventions(), wants_sites=True)
    (site,), (finding,) = outcome.sites, outcome.findings
    assert (site.kind, site.span, site.covered) == ("node", finding.span, ("state['text']",))
    assert [(each.name, each.code, each.verdict) for each in site.omitted] == [("language", "KEY304", "high")]
    assert finding.inputs == ((site.id, "language"),)
