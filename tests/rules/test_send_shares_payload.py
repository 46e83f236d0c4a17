import pytest
from graph_support import CACHED, UNCACHED, cases, load, program

HELPERS = """
import copy
from types import SimpleNamespace

def filled(task, item):
    task["item"] = item
    return task

def fresh(task, item):
    task = dict(task)
    task["item"] = item
    return task
"""


def router(*turn):
    lines = "\n        ".join(turn)
    return f"""
def spread(state):
    task, sends = {{"item": None, "options": {{}}}}, []
    job, seen = SimpleNamespace(), []
    for item in state["items"]:
        {lines}
    return sends
"""


def send(payload, mark=""):
    return f'sends.append(Send("work", {payload})){mark}'


def outcome(checked):
    return load(checked)["graph"].invoke({"items": ["a", "b"]})["out"]


HIGH = "  # high: KEY303"
LOST = "  # high: KEY303 item"


@pytest.mark.parametrize(
    ("turn", "read"),
    **cases(
        assigned=(['task["item"] = item', send("task", HIGH)], 'task["item"]'),
        updated=(["task.update(item=item)", send("task", HIGH)], 'task["item"]'),
        merged_in_place=(['task |= {"item": item}', send("task", HIGH)], 'task["item"]'),
        the_state_itself=(['state["item"] = item', send("state", HIGH)], 'task["item"]'),
        through_an_alias=(["own = task", 'own["item"] = item', send("own", HIGH)], 'task["item"]'),
        by_a_helper=([send("filled(task, item)", HIGH)], 'task["item"]'),
        an_object=(["job.item = item", send("job", HIGH)], "task.item"),
        inside_the_payload=(['task["item"] = item', send('{"job": task}', HIGH)], 'task["job"]["item"]'),
        under_a_shallow_copy=(
            ["own = task.copy()", 'own["options"]["item"] = item', send("own", HIGH)],
            'task["options"]["item"]',
        ),
        under_a_spread=(['task["options"]["item"] = item', send('{**task, "n": 1}', HIGH)], 'task["options"]["item"]'),
        late_lambda=([send('{"get": lambda: item}', LOST)], 'task["get"]()'),
        left_out=([send('{"text": "x"}', LOST)], 'task.get("item")'),
        left_out_under_another_name=([send('{"text": "x"}', LOST)], 'task.get("topic")'),
        only_logged=(["print(item)", send("state", LOST)], 'task.get("item")'),
        the_wrong_value=([send('{"item": state["items"][0]}', LOST)], 'task["item"]'),
    ),
)
def test_each_task_gets_its_own_item_after_the_fix(tmp_path, turn, read):
    graph = UNCACHED.replace(", work", f", lambda task: {{'out': [{read}]}}")
    checked = program(tmp_path, HELPERS.replace("import copy", ""), router(*turn), graph)
    checked.assert_marks()
    assert outcome(checked) != ["a", "b"]
    checked.fix()
    assert outcome(checked) == ["a", "b"], checked.text


def test_one_finding_though_the_node_is_cached(tmp_path):
    program(tmp_path, router('task["item"] = item', send("task", HIGH)), CACHED).assert_marks()


def test_a_dict_that_is_fresh_only_for_the_outer_loop(tmp_path):
    source = """
    def spread(state):
        sends = []
        for group in state["items"]:
            task = {"group": group}
            for item in "xy":
                task["item"] = item
                sends.append(Send("work", task))  # high: KEY303
        return sends
    """
    checked = program(tmp_path, source, UNCACHED)
    checked.assert_marks()
    checked.fix()
    assert outcome(checked) == ["x", "y", "x", "y"]


def test_a_comprehension_that_leaves_out_both_of_its_variables(tmp_path):
    source = 'def spread(state):\n    return [Send("work", {}) for item, n in state["groups"]]  # high: KEY303 item n'
    checked = program(tmp_path, source)
    checked.assert_marks()
    checked.fix()
    assert load(checked)["spread"]({"groups": [("a", 1)]})[0].arg.items() >= {("item", "a"), ("n", 1)}


@pytest.mark.parametrize(
    "turn",
    **cases(
        a_list_that_grows=["seen.append(item)", send('{"item": item, "all": seen}', "  # low: KEY303")],
        handed_on_elsewhere=["job.put(item)", send('{"text": "x"}', "  # low: KEY303 item")],
    ),
)
def test_low_where_it_may_be_meant(tmp_path, turn):
    program(tmp_path, router(*turn)).assert_marks()


@pytest.mark.parametrize(
    "turn",
    **cases(
        made_on_each_turn=["task = {}", 'task["item"] = item', send("task")],
        rebuilt=['task = {**task, "item": item}', send("task")],
        copied_first=["own = dict(task)", 'own["item"] = item', send("own")],
        copied_last=['task["item"] = item', send("{**task}")],
        deep_copy=['task["options"]["item"] = item', send("copy.deepcopy(task)")],
        inner_dict_replaced=["own = dict(task)", 'own["options"] = {}', 'own["options"]["item"] = item', send("own")],
        inner_dict_overridden=['own = {**task, "options": {}}', 'own["options"]["item"] = item', send("own")],
        helper_copies=[send("fresh(task, item)")],
        value_read_out=['task["item"] = item', send('{"item": task["item"]}')],
        shared_but_unchanged=[send('{"item": item, "common": task}')],
        same_change_each_turn=['task["ready"] = True', send('{"item": item, "common": task}')],
        the_item_is_changed=['item["ready"] = len(sends)', send("item")],
        one_dict_for_each_item=['task[item]["name"] = item', send("task[item]")],
        through_locals=["text = item.strip()", 'prompt = f"About {text}"', send('{"prompt": prompt}')],
        through_a_branch=['kind = "long" if len(item) > 9 else "short"', send('{"kind": kind}')],
        through_an_inner_loop=["for part in item.parts:", "    " + send('{"item": part}')],
        picks_the_send=['if item == "search":', "    " + send("state")],
        picks_by_match=["match item:", '    case "search": ' + send("state")],
        picks_the_node=["sends.append(Send(item.agent, state))"],
        bound_lambda=[send('{"get": lambda item=item: item}')],
        lambda_that_has_run=[send('{"best": max(seen, key=lambda other: other == item)}')],
    ),
)
def test_quiet(tmp_path, turn):
    assert "KEY303" not in [finding.code for finding in program(tmp_path, HELPERS, router(*turn)).findings()]


@pytest.mark.parametrize("loop", ["_ in state['items']", "attempt in range(3)"])
def test_a_loop_that_only_counts_is_no_mistake(tmp_path, loop):
    program(tmp_path, f"def spread(state):\n    return [Send('work', state) for {loop}]  # low: KEY302").assert_marks()
