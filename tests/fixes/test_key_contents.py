"""What enters a key suits the store."""

import pytest
from fix_support import assert_declined, assert_mended, fix, values
from rule_support import Program
from rules.key_support import named

SERVER = """
class Redis:
    data = {}
    def get(self, key):
        return self.data.get(key)
    def set(self, key, value):
        self.data[key] = value
"""


def remote(declared, value, head=""):
    return f"""
import redis
{head}
cache = redis.Redis()
def get(url: str, {declared}):
    key = f"page:{{url}}"
    page = cache.get(key)
    if page is None:
        page = {value}
        cache.set(key, page)
    return page
"""


@pytest.mark.parametrize(
    "name", ["password", "passwd", "passphrase", "authorization", "private_key", "aws_secret_access_key", "apiKey"]
)
def test_a_secret_enters_as_a_digest(tmp_path, name):
    script = "[get('u', each) for each in ('hunter2', 'other')] == ['uhunter2', 'uother'] and 'hunter2' not in KEYS()"
    text = remote(f"{name}: str", f"url + {name}") + "def KEYS():\n    return ' '.join(cache.data)"
    assert_mended(tmp_path, text, script, redis=SERVER)


def test_headers_which_may_hold_a_secret_do_not_enter_a_server_as_text(tmp_path):
    program = Program(tmp_path, remote("headers: dict[str, str]", "url + str(headers)"), redis=SERVER)
    assert fix(program, unsafe=True)
    assert values(program, "get('u', {'Authorization': 'hunter2'}); 'hunter2' in ' '.join(cache.data)") == ["False"]


def test_a_count_of_tokens_is_no_secret(tmp_path):
    program = Program(tmp_path, remote("max_token: int", "url * max_token"), redis=SERVER)
    fix(program, unsafe=True)
    assert 'f"page:{url}:{max_token}"' in program.text


def test_free_text_cannot_leave_the_folder_of_a_cache_class(tmp_path):
    text = """
        import json, os
        class DiskCache:
            def get(self, key):
                path = os.path.join("box", "cache", key)
                return json.load(open(path)) if os.path.exists(path) else None
            def set(self, key, value):
                path = os.path.join("box", "cache", key)
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "w") as file:
                    json.dump(value, file)
        cache = DiskCache()
        def page(number: int, lang: str):
            key = f"page-{number}"
            hit = cache.get(key)
            if hit is None:
                hit = [number, lang]
                cache.set(key, hit)
            return hit
    """
    script = "page(1, 'en'); page(1, 'x/../../out' * 40)[1] != 'en' and os.listdir('box') == ['cache']"
    assert_mended(tmp_path, text, script)


USER = "class User:\n    def __init__(self, id):\n        self.id = id"


@pytest.mark.parametrize(
    "text",
    named(
        declared=remote("user: User", "[url, render(user)]", USER),
        seen_in_a_call=remote("who", "[url, render(who)]", USER) + "def home():\n    return get('/', User(0))",
        field_read_nearby=remote("user", "[url, render(user)]", USER) + "def name(user):\n    return user.id",
    ),
)
def test_an_object_enters_by_its_identifying_field(tmp_path, text):
    text += "\nrender = vars"
    script = "first = get('u', User(1)); get('u', User(2)) != first and get('u', User(1)) is first"
    program = Program(tmp_path, text, redis=SERVER)
    assert values(program, script) == ["False"]
    assert len(fix(program, unsafe=True)) == 1
    assert values(program, script) == ["True"]
    assert program.findings() == []


@pytest.mark.parametrize(
    ("text", "reason"),
    named(
        default_repr=(remote("style: Style", "draw(url, style)", "class Style: ..."), "has no text"),
        class_out_of_view=(remote("style: Style", "draw(url, style)", "from library import Style"), "has no text"),
        used_as_an_object=(remote("style", "draw(url, style, style.dpi)"), "has no text"),
        field_left_out_of_its_repr=(
            remote(
                "style: Style",
                "draw(url, style)",
                "from dataclasses import *\n@dataclass\nclass Style:\n    size: int = field(repr=False)",
            ),
            "neither compares",
        ),
    ),
)
def test_an_object_never_enters_by_its_address(tmp_path, text, reason):
    assert_declined(tmp_path, text, reason, "page = ", redis=SERVER)


def test_a_connection_stays_out_while_the_rest_goes_in(tmp_path):
    text = """
        _cache = {}
        def rows(table: str, limit: int, handle: "Session"):
            if table not in _cache:
                _cache[table] = [table, limit, handle]
            return _cache[table]
    """
    program = Program(tmp_path, text)
    fix(program, unsafe=True)
    assert "key = (table, limit)\n" in program.text


def test_a_mapping_whose_order_is_not_read_hits_in_any_order(tmp_path):
    text = """
        _cache = {}
        def get(name: str, **options: int):
            if name not in _cache:
                _cache[name] = dict(name=name, **options)
            return _cache[name]
    """
    assert_mended(tmp_path, text, "first = get('a', x=1, y=2); get('a', x=2) != first and get('a', y=2, x=1) is first")


def test_what_is_passed_on_as_a_secret_is_one(tmp_path):
    text = remote("vendor: str", "dict(url=url, api_key=vendor)")
    script = "get('u', 'other'); get('u', 'hunter2')['api_key'] == 'hunter2' and 'hunter2' not in ' '.join(cache.data)"
    assert_mended(tmp_path, text, script, redis=SERVER)


def test_a_mapping_does_not_enter_a_server_as_text(tmp_path):
    text = remote("config: dict[str, str]", "[url, dict(config)]")
    script = "get('u', {}); get('u', {'pw': 'hunter2'})[1] != {} and 'hunter2' not in ' '.join(cache.data)"
    assert_mended(tmp_path, text, script, redis=SERVER)


def test_a_switch_enters_a_file_name_as_its_truth(tmp_path):
    text = """
        from pathlib import Path
        def report(year, gross):
            path = Path("cache") / f"report-{year}.txt"
            if path.exists():
                return path.read_text()
            path.parent.mkdir(exist_ok=True)
            text = f"{year} gross" if gross else f"{year} net"
            path.write_text(text)
            return text
    """
    program = assert_mended(tmp_path, text, "report(1, []); report(1, '../x') == '1 gross'")
    assert "{bool(gross)}" in program.text


def test_the_name_of_a_database_is_no_connection(tmp_path):
    text = """
        _cache = {}
        def address(conf):
            key = (conf["host"], conf["port"])
            if key not in _cache:
                _cache[key] = f"{conf['host']}:{conf['port']}/{conf['database']}"
            return _cache[key]
    """
    script = "address(dict(host='h', port=1, database='a')); address(dict(host='h', port=1, database='b')) == 'h:1/b'"
    assert_mended(tmp_path, text, script)


def test_a_lookup_in_a_loop_takes_the_field_of_its_own_item(tmp_path):
    text = """
        from types import SimpleNamespace as Label
        _cache = {}
        def draw(labels):
            for label in labels:
                if label.text not in _cache:
                    _cache[label.text] = [label.text, label.colour]
                yield _cache[label.text]
    """
    assert_mended(tmp_path, text, "list(draw(Label(text='a', colour=each) for each in 'rg'))[1] == ['a', 'g']")


DIGESTED = """
import hashlib, json, shelve
def sha({parameters}):
    return hashlib.sha256({parts}.encode()).hexdigest()
def ask(prompt, system):
    name = sha({arguments})
    with shelve.open("replies") as db:
        if name not in db:
            db[name] = prompt + system
        return db[name]
"""


@pytest.mark.parametrize(
    ("parameters", "parts", "arguments"),
    named(
        by_position=("*parts", "'|'.join(parts)", "prompt"),
        by_keyword=("**parts", "json.dumps(parts)", "prompt=prompt"),
    ),
)
def test_a_digest_of_any_parts_is_handed_one_more(tmp_path, parameters, parts, arguments):
    text = DIGESTED.format(parameters=parameters, parts=parts, arguments=arguments)
    program = assert_mended(tmp_path, text, "ask('a', 'x'); ask('a', 'y') == 'ay'")
    assert f"name = sha({arguments}, " in program.text


def test_text_is_added_before_it_is_encoded(tmp_path):
    text = """
        import hashlib
        _cache = {}
        def say(words, rate):
            key = hashlib.md5(" ".join(words).encode()).hexdigest()
            if key not in _cache:
                _cache[key] = [*words, rate]
            return _cache[key]
    """
    assert_mended(tmp_path, text, "say('a', 1); say('a', 2) == ['a', 2]")


def test_the_annotations_of_a_key_stay_true(tmp_path):
    text = """
        Key = tuple[str, int]
        _cache: dict[Key, list] = {}
        def get(name: str, size: int, bold: bool):
            key: tuple[str, int] = (name, size)
            if key not in _cache:
                _cache[key] = [name, size, bold]
            return _cache[key]
    """
    program = assert_mended(tmp_path, text, "get('a', 1, False); get('a', 1, True)[2]")
    assert program.text.count("tuple[str, int, bool]") == 2


def test_a_part_goes_before_an_extension_that_varies(tmp_path):
    text = """
        from pathlib import Path
        def image(name: str, size: int, kind: str):
            path = Path("cache") / f"image-{name}.{kind}"
            if path.exists():
                return path.read_text()
            path.parent.mkdir(exist_ok=True)
            text = name * size
            path.write_text(text)
            return text
    """
    script = "image('a', 1, 'png'); image('a', 2, 'png') == 'aa' and not list(Path().glob('cache/*.png?*'))"
    assert_mended(tmp_path, text, script)


def test_a_long_call_that_makes_the_key_is_left_whole(tmp_path):
    call = "make_key(\n        kind='page',\n        url=url,\n    )"
    text = remote("size: int", "url * size", "make_key = 'k:{kind}:{url}'.format")
    text = text.replace('f"page:{url}"', call)
    program = assert_mended(tmp_path, text, "get('u', 1); get('u', 2) == 'uu'", redis=SERVER)
    assert f"key = {call}\n" in program.text
