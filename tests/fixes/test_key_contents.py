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
    assert_mended(tmp_path, text, script, redis=SERVER)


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
