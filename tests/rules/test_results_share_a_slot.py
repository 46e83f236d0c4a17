import pytest
from graph_support import cases, load, program

INPUT = {"judges": ["ann", "bo"], "essays": ["x", "y", "z"]}
THRICE = '[Send("vote", {"judge": judge}) for judge in state["judges"] for _ in range(3)]'
BOTH = '[Send("vote", {"judge": judge, "essay": essay}) for judge in state["judges"] for essay in state["essays"]]'


def panel(folder, sends=THRICE, entry='task["judge"]: "yes"', reducer="operator.or_", mark="high: KEY306", more=""):
    source = f"""
    import dataclasses, itertools, uuid

    @dataclasses.dataclass
    class Ballot:
        judge: str
        essay: str

    def updated(old, new):
        merged = dict(old or {{}})
        merged.update(new)
        return merged

    def collected(old, new):
        return {{key: old.get(key, []) + new.get(key, []) for key in old | new}}

    class Panel(TypedDict, total=False):
        judges: list
        essays: list
        votes: Annotated[dict, {reducer}]

    def vote(task):
        return {{"votes": {{{entry}}}}}

    def spread(state):
        return {sends}  # {mark}

    graph = StateGraph(Panel).add_node(vote).add_conditional_edges(START, spread).compile()
    """
    return program(folder, source, more)


def votes(checked):
    return load(checked)["graph"].invoke(INPUT)["votes"]


@pytest.mark.parametrize(
    "spelled",
    **cases(
        samples={},
        lambda_reducer={"reducer": "lambda old, new: {**old, **new}"},
        own_reducer={"reducer": "updated"},
        number_only_in_the_payload={"sends": THRICE.replace("judge})", 'judge, "n": n})').replace("_ in", "n in")},
        multiplied={"sends": '[Send("vote", {"judge": "ann"})] * 6'},
        multiplied_sends={"sends": '[Send("vote", {"judge": judge}) for judge in state["judges"]] * 3'},
        multiplied_items={"sends": '[Send("vote", {"judge": judge}) for judge in state["judges"] * 3]'},
        items_written_twice={"sends": '[Send("vote", {"judge": judge}) for judge in ("a", "a", "b", "b", "c", "c")]'},
        taking_turns={"sends": '[Send("vote", {"judge": state["judges"][n % 2]}) for n in range(6)]'},
        positional_fields={
            "sends": BOTH.replace('{"judge": judge, "essay": essay}', "Ballot(judge, essay)"),
            "entry": "task.judge: task.essay",
        },
        other_loop={"sends": BOTH, "entry": 'task["judge"]: len(task["essay"])'},
        formatted_key={"sends": BOTH, "entry": "f\"by {task['judge']}\": task['essay']"},
        fixed_key={"sends": BOTH, "entry": '"vote": task["judge"] + task["essay"]'},
        product={
            "sends": '[Send("vote", dict(judge=j, essay=e)) for j, e in itertools.product(state["judges"], "xyz")]',
            "entry": 'task["judge"]: task["essay"]',
        },
        inner_position={
            "sends": '[Send("vote", {"n": n, "x": x}) for j in state["judges"] for n, x in enumerate(j[0] * 3)]',
            "entry": 'task["n"]: task["x"]',
        },
    ),
)
def test_every_vote_survives_after_the_fix(tmp_path, spelled):
    checked = panel(tmp_path, **spelled)
    checked.assert_marks()
    assert len(votes(checked)) < 6
    checked.fix("KEY306")
    assert len(votes(checked)) == 6, checked.text


@pytest.mark.parametrize(
    "spelled",
    **cases(
        both_in_the_key={"sends": BOTH, "entry": '(task["judge"], task["essay"]): 1'},
        numbered={
            "sends": THRICE.replace("judge})", 'judge, "n": n})').replace("_ in", "n in"),
            "entry": "f\"{task['judge']}{task['n']}\": 1",
        },
        remainder_and_quotient={
            "sends": '[Send("vote", {"judge": n % 2, "round": n // 2}) for n in range(6)]',
            "entry": '(task["judge"], task["round"]): 1',
        },
        fresh_key={"entry": 'uuid.uuid4().hex: task["judge"]'},
        equal_values={"sends": BOTH, "entry": 'task["judge"]: len(task["judge"])'},
        reducer_keeps_all={"reducer": "collected", "entry": 'task["judge"]: ["yes"]'},
        by_id={
            "sends": '[Send("vote", {"essay": e}) for e in state["essays"]]',
            "entry": 'task["essay"].id: task["essay"].text',
        },
    ),
)
def test_quiet_where_nothing_is_lost(tmp_path, spelled):
    assert "KEY306" not in [finding.code for finding in panel(tmp_path, **spelled).findings()]


def test_low_where_a_field_of_the_item_may_be_unique(tmp_path):
    sends = '[Send("vote", essay) for essay in state["essays"]]'
    panel(tmp_path, sends, 'task["title"]: len(task["text"])', mark="low: KEY306").assert_marks()


def test_no_fix_where_the_old_keys_are_looked_up(tmp_path):
    (finding,) = panel(tmp_path, more='def tally(state):\n    return state["votes"]["ann"]').findings()
    assert "looked up" in finding.declined


def gathered(folder, record, table, mark="  # high: KEY306"):
    source = f"""
    def vote(task):
        return {{"out": [{record}]}}

    def spread(state):
        return [Send("vote", {{"judge": judge}}) for judge in state["items"] for _ in range(3)]{mark}

    def tally(state):
        {table}
        return {{"table": table}}

    builder = StateGraph(State).add_node(vote).add_node(tally).add_edge("vote", "tally")
    graph = builder.add_conditional_edges(START, spread).compile()
    """
    return program(folder, source)


RECORD = '{"judge": task["judge"], "vote": "yes"}'


@pytest.mark.parametrize(
    ("record", "table"),
    [
        (RECORD, 'table = {each["judge"]: each["vote"] for each in state["out"]}'),
        (RECORD, 'table = {}\n        for each in state["out"]: table[each["judge"]] = each'),
        ('(task["judge"], "yes")', 'table = dict(state["out"])'),
        ('("yes", task["judge"])', 'table = {judge: vote for vote, judge in state["out"]}'),
    ],
)
def test_results_that_a_later_node_makes_a_dict_of(tmp_path, record, table):
    checked = gathered(tmp_path, record, table)
    checked.assert_marks()
    assert len(load(checked)["graph"].invoke({"items": ["ann", "bo"]})["table"]) == 2
    checked.fix("KEY306")
    assert len(load(checked)["graph"].invoke({"items": ["ann", "bo"]})["table"]) == 6


def test_quiet_where_the_later_node_adds_up_equal_keys(tmp_path):
    table = 'table = {}\n        for each in state["out"]: table[each["judge"]] = table.get(each["judge"], 0) + 1'
    gathered(tmp_path, RECORD, table, "  # low: KEY302").assert_marks()


def test_quiet_for_a_note_that_all_tasks_share(tmp_path):
    panel(tmp_path, entry='"phase": "voting"', mark="low: KEY302").assert_marks()


def test_a_dict_that_the_worker_fills(tmp_path):
    checked = panel(tmp_path)
    filling = 'votes = {}\n    votes[task["judge"]] = "yes"\n    return {"votes": votes}'
    checked.paths[0].write_text(checked.text.replace('return {"votes": {task["judge"]: "yes"}}', filling))
    checked.assert_marks()
    assert len(votes(checked)) == 2
    checked.fix("KEY306")
    assert len(votes(checked)) == 6


def test_low_where_the_items_come_back_and_are_gathered_by_a_field(tmp_path):
    source = """
    def write(task):
        section = task["section"]
        section.text = section.brief.upper()
        return {"out": [section]}

    def spread(state):
        return [Send("write", {"section": section}) for section in state["items"]]  # low: KEY306

    def join(state):
        return {"table": {section.name: section.text for section in state["out"]}}

    graph = StateGraph(State).add_node(write).add_node(join).add_conditional_edges(START, spread)
    """
    program(tmp_path, source).assert_marks()


@pytest.mark.parametrize(("judge", "survivors"), [("{}", 2), ('{"judge": uuid.uuid4().hex}', 6)])
def test_a_subgraph_as_the_worker(tmp_path, judge, survivors):
    source = f"""
    import uuid

    class Votes(TypedDict):
        votes: Annotated[dict, operator.or_]

    class Inner(Votes):
        judge: str

    class Panel(Votes):
        judges: list

    inner = StateGraph(Inner, output_schema=Votes).add_node("name", lambda task: {judge}).add_edge(START, "name")
    inner.add_node("vote", lambda task: {{"votes": {{task["judge"]: "yes"}}}}).add_edge("name", "vote")

    def spread(state):
        return {THRICE}

    graph = StateGraph(Panel).add_node("vote", inner.compile()).add_conditional_edges(START, spread).compile()
    """
    checked = program(tmp_path, source)
    assert len(votes(checked)) == survivors
    assert [finding.code for finding in checked.findings()] == ["KEY306" if survivors < 6 else "KEY302"]
