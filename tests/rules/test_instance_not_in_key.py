import pytest
from key_support import assert_quiet, mend, named

SCRIPT = """
    first = Client("a").get("tea")
    assert Client("b").get("tea") == ["b", "tea"]
    assert Client("a").get("tea") is first
"""


def client(store="self._cache", key="name", value="[self.host, name]", made="self.host = host", more=""):
    return f"""
_shared = {{}}

class Client:
    _cache = {{}}

    def __init__(self, host: str):
        {made}

    def get(self, name):
        key = {key}
        if key not in {store}:
            {store}[key] = {value}
        return {store}[key]

    {more}
"""


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        class_attribute=(client(), "key = (name, self.host)"),
        by_class_name=(client("Client._cache"), "key = (name, self.host)"),
        by_type=(client("type(self)._cache"), "key = (name, self.host)"),
        module_store=(client("_shared", 'f"page:{name}"'), 'f"page:{name}:{self.host!r}"'),
        through_a_property=(
            client(value="[self.url, name]", more="@property\n    def url(self):\n        return self.host"),
            "key = (name, self.host)",
        ),
        list=(client(value="[*self.hosts, name]", made="self.hosts = [host]"), "key = (name, tuple(self.hosts))"),
        builder=(
            client(key="self._key(name)", more="def _key(self, name):\n        return ('page', name)"),
            "return ('page', name, self.host)",
        ),
        cachetools=(
            """
            from cachetools import cachedmethod

            class Client:
                _cache = {}
                def __init__(self, host):
                    self.host = host
                @cachedmethod(lambda self: self._cache)
                def get(self, name):
                    return [self.host, name]
            """,
            "key=lambda self, *args, **kwargs: hashkey(self.host, *args, **kwargs)",
        ),
    ),
)
def test_the_state_joins_the_key(tmp_path, text, fixed):
    mend(tmp_path, "KEY203", text, SCRIPT, fixed)


def test_dropping_an_entry_still_drops_it_for_every_instance(tmp_path):
    text = client(more="def forget(self, name):\n        self._cache.pop(name, None)")
    script = f'{SCRIPT}    Client("b").forget("tea")\n    assert Client("a").get("tea") is not first'
    mend(tmp_path, "KEY203", text, script, "by_host = self._cache.setdefault(key, {})")


@pytest.mark.parametrize(
    "text",
    named(
        in_the_key=client(key="(self.host, name)"),
        in_a_string=client(key='f"{self.host}/{name}"'),
        instance_in_the_key=client(key="(self, name)"),
        picks_the_table=client("self._cache[self.host]"),
        own_store=client(made="self.host, self._cache = host, {}"),
        same_for_all=client(made="self.host = 'localhost'"),
        class_constant=client(value="[self.SCHEME, name]", more="SCHEME = 'https'"),
        no_state_used=client(value="[name]"),
        made_from_what_is_keyed=client(
            key="(self.host, name)", value="[self.url, name]", made="self.host = host; self.url = f'//{host}'"
        ),
        through_a_builder=client(key="self._key(name)", more="def _key(self, name):\n        return self.host, name"),
    ),
)
def test_instances_that_cannot_collide_are_quiet(tmp_path, text):
    assert_quiet(tmp_path, text)
