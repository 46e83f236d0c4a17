"""The real server over standard input and output. These tests need only keylint and pytest, with any pygls."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import pytest
from lsp_client import CAPABLE, PUBLISH, SERVER, Client, Json, edited, encode, marked
from samples import (
    DOUBTFUL,
    KEYS,
    KEYS_FIXED,
    REPORTS,
    SAFE,
    SAFE_FIXED,
    SAVED_AS,
    UNSAFE,
    UNSAFE_FIXED,
    findings_in,
    write,
)

from keylint.config.catalog import page
from keylint.reporting.baseline import write_baseline
from keylint.source.text import Source

CONTENT_MODIFIED = -32801
INVALID_PARAMS = -32602
INVALID_REQUEST = -32600
NOT_INITIALIZED = -32002
AN_HOUR = 3_600_000

UNFIXABLE = """\
_graphs = {}


def compile_graph(workflow, scopes, tenant):
    return build(workflow, scopes, tenant, (workflow, scopes, tenant))


def build(workflow, scopes, tenant, key):
    key = (workflow,)  # keylint: ignore[tenant]
    if key not in _graphs:
        _graphs[key] = [workflow, scopes, tenant]
    return _graphs[key]
"""
LOADER = """\
import functools
from pathlib import Path


@functools.lru_cache
def load_page(path):
    return Path(path).read_text()
"""
WRITER = """\
from pathlib import Path

from loading import load_page


def revise(path):
    Path(path).write_text(load_page(path) + "!")
    return load_page(path)
"""


@pytest.fixture(scope="module")
def log(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("server") / "log"


@pytest.fixture(scope="module")
def shared_client(log: Path) -> Iterator[Client]:
    with log.open("wb") as stream, Client(log=stream) as client:
        yield client


@pytest.fixture
def client(shared_client: Client) -> Iterator[Client]:
    """Starting a server takes a second, so most tests borrow one."""
    configure(shared_client)
    settle(shared_client).clear()
    yield shared_client
    for uri in list(shared_client.versions):
        shared_client.close(uri)


@pytest.fixture
def file(tmp_path: Path) -> Path:
    return tmp_path / "größe 100%" / "kernels.py"


def configure(client: Client, **settings: object) -> None:
    client.notify("workspace/didChangeConfiguration", settings={"keylint": {"debounceMs": 0, **settings}})


def settle(client: Client) -> list[Json]:
    """All that the server has sent before it answered one more request."""
    hover(client, "untitled:nothing", 0, 0)
    return client.unread


def hover(client: Client, uri: str, line: int, character: int) -> Json | None:
    position = {"line": line, "character": character}
    return client.request("textDocument/hover", textDocument={"uri": uri}, position=position)


def report_change(client: Client, path: Path) -> None:
    client.notify("workspace/didChangeWatchedFiles", changes=[{"uri": path.as_uri(), "type": 2}])


def codes(diagnostics: list[Json]) -> list[str]:
    return [diagnostic["code"] for diagnostic in diagnostics]


def test_an_unsaved_buffer_is_checked_as_it_is_typed(client: Client, file: Path) -> None:
    write(file, SAFE_FIXED)
    [diagnostic] = client.open(file, SAFE)
    assert (diagnostic["code"], diagnostic["source"], diagnostic["severity"]) == ("KEY201", "keylint", 2)
    assert marked(SAFE, diagnostic["range"]) == "(name, size)"
    related = [each["location"] for each in diagnostic["relatedInformation"]]
    assert (file.as_uri(), "dtype") in [(each["uri"], marked(SAFE, each["range"])) for each in related]
    assert client.change(file, SAFE_FIXED) == []
    assert codes(client.change(file, SAFE)) == ["KEY201"]
    assert client.close(file) == []


def test_the_server_takes_whole_texts_and_offers_no_pull(client: Client) -> None:
    assert client.capabilities["textDocumentSync"]["change"] == 1
    assert "diagnosticProvider" not in client.capabilities
    assert client.capabilities["executeCommandProvider"]["commands"] == ["keylint.applyAutofix"]


def test_a_buffer_without_a_file_is_checked_and_another_language_is_not(client: Client, tmp_path: Path) -> None:
    notes = {"uri": (tmp_path / "notes.txt").as_uri(), "languageId": "plaintext", "version": 1, "text": SAFE}
    client.notify("textDocument/didOpen", textDocument=notes)
    assert codes(client.open("untitled:Untitled-1", SAFE)) == ["KEY201"]
    assert settle(client) == []


def test_a_burst_of_edits_is_checked_once(client: Client, file: Path) -> None:
    configure(client, debounceMs=AN_HOUR)
    client.open(file, SAFE_FIXED)
    client.type(file, *("\n" * count + SAFE for count in range(20)))
    assert settle(client) == []
    client.notify("textDocument/didSave", textDocument={"uri": file.as_uri()})
    published = client.published(file)
    assert (published["version"], codes(published["diagnostics"])) == (21, ["KEY201"])
    assert settle(client) == []


def test_half_typed_code_has_no_findings_until_it_parses(client: Client, file: Path) -> None:
    [diagnostic] = client.open(file, SAFE)
    for text in (SAFE + "def f(", SAFE + "\0", SAFE + "'\ud83d'", "(" * 5000):
        assert client.change(file, text) == []
        assert client.actions(file, diagnostic) == []
    assert codes(client.change(file, SAFE)) == ["KEY201"]
    assert settle(client) == []


def test_syntax_errors_are_shown_on_request(client: Client, file: Path) -> None:
    configure(client, showSyntaxErrors=True)
    [diagnostic] = client.open(file, SAFE + "def f(:\n")
    assert diagnostic["message"].startswith("syntax error on line 9")
    assert marked(SAFE + "def f(:\n", diagnostic["range"]) == "def f(:"


def test_a_finding_has_a_fix_a_comment_and_fix_all(client: Client, file: Path) -> None:
    [diagnostic] = client.open(file, SAFE)
    fix, acknowledge, disable, fix_all = client.actions(file, diagnostic)
    assert fix["title"].startswith("keylint (KEY201): ")
    assert (fix["kind"], fix["isPreferred"], fix["diagnostics"]) == ("quickfix", True, [diagnostic])
    assert edited(file, SAFE, client.edit_of(fix)) == SAFE_FIXED
    assert disable["title"] == "keylint (KEY201): Disable for this line"
    assert (fix_all["kind"], fix_all.get("edit")) == ("source.fixAll.keylint", None)
    assert edited(file, SAFE, client.edit_of(fix_all)) == SAFE_FIXED
    assert client.actions(file, diagnostic, ["quickfix"]) == [fix, acknowledge, disable]
    assert client.actions(file, diagnostic, ["source.organizeImports", "source.fixAll.ruff"]) == []


@pytest.mark.parametrize(
    ("comment", "extended"),
    [("# one entry per kernel", "# one entry per kernel  # noqa: KEY201"), ("# noqa: E501", "# noqa: E501, KEY201")],
)
def test_disable_for_this_line(client: Client, file: Path, comment: str, extended: str) -> None:
    text = SAFE.replace("# one entry per kernel", comment)
    [diagnostic] = client.open(file, text)
    disabled = edited(file, text, client.edit_of(client.actions(file, diagnostic)[2]))
    assert disabled == text.replace(comment, extended)
    assert client.change(file, disabled) == []


def test_each_missing_input_can_be_acknowledged_alone(client: Client, file: Path) -> None:
    text = SAFE.replace("(name, size)  # one entry per kernel", "(name,)").replace("size", "mode")
    [diagnostic] = client.open(file, text)
    actions = {action["title"]: action for action in client.actions(file, diagnostic)}
    assert "keylint (KEY201): Acknowledge `mode`" in actions
    text = edited(file, text, actions["keylint (KEY201): Acknowledge `dtype`"]["edit"])
    assert "key = (name,)  # keylint: ignore[dtype]\n" in text
    [diagnostic] = client.change(file, text)
    assert diagnostic["message"].startswith("`mode` changes")
    text = edited(file, text, client.actions(file, diagnostic)[1]["edit"])
    assert "key = (name,)  # keylint: ignore[dtype, mode]\n" in text
    assert client.change(file, text) == []


def test_a_declined_fix_says_why_on_hover_and_among_the_actions(client: Client, file: Path) -> None:
    [diagnostic] = client.open(file, UNFIXABLE)
    [finding] = findings_in(Source(file, UNFIXABLE), fixes=True)
    shown = hover(client, file.as_uri(), **diagnostic["range"]["start"])
    assert shown and finding.declined and shown["range"] == diagnostic["range"]
    assert shown["contents"]["kind"] == "plaintext"
    assert f"no fix for {finding.code}, because {finding.declined}." in shown["contents"]["value"]
    refused = client.actions(file, diagnostic)[0]
    assert (refused["disabled"], refused.get("edit")) == ({"reason": finding.declined}, None)
    [diagnostic] = client.change(file, SAFE)
    assert hover(client, file.as_uri(), **diagnostic["range"]["start"]) is None


def test_an_unsafe_fix_is_offered_alone_but_joins_fix_all_only_on_request(client: Client, file: Path) -> None:
    [diagnostic] = client.open(file, UNSAFE)
    fix, _, _ = client.actions(file, diagnostic)
    assert fix["title"].endswith("(unsafe)") and not fix["isPreferred"]
    assert edited(file, UNSAFE, client.edit_of(fix)) == UNSAFE_FIXED
    assert client.actions(file, diagnostic, ["source.fixAll"]) == []
    configure(client, unsafeFixes=True)
    [fix_all] = client.actions(file, diagnostic, ["source.fixAll"])
    assert edited(file, UNSAFE, fix_all["edit"]) == UNSAFE_FIXED


def test_each_kind_of_action_can_be_switched_off(client: Client, file: Path) -> None:
    off = {"enable": False}
    configure(client, fixAll=False, codeAction={"fixViolation": off, "disableRuleComment": off})
    [diagnostic] = client.open(file, SAFE)
    assert client.actions(file, diagnostic) == []


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_command_changes_nothing_but_the_key(client: Client, file: Path, way: str) -> None:
    # Some editors send the BOM as text.
    before, after = (SAVED_AS[way](text).decode(way if way == "latin-1" else "utf-8") for text in (SAFE, SAFE_FIXED))
    client.open(file, before)
    command = {"command": "keylint.applyAutofix", "arguments": [client.versioned(file)]}
    assert client.request("workspace/executeCommand", **command) is None
    assert edited(file, before, client.received("workspace/applyEdit")["edit"]) == after


def test_fix_all_reaches_a_last_line_without_an_end(client: Client, file: Path) -> None:
    configure(client, strict=True)
    text = DOUBTFUL.rstrip()
    [diagnostic] = client.open(file, text)
    [fix_all] = client.actions(file, diagnostic, ["source.fixAll"])
    assert re.search(r"\n    values\[\w+_key\] = value\Z", edited(file, text, fix_all["edit"]))


def test_a_fix_is_never_applied_to_newer_text(client: Client, file: Path, log: Path) -> None:
    logged = log.read_text()
    configure(client, debounceMs=AN_HOUR)
    [diagnostic] = client.open(file, SAFE)
    old = client.versioned(file)
    fix, *_, fix_all = client.actions(file, diagnostic)
    assert fix["edit"]["documentChanges"][0]["textDocument"] == old

    newer = SAFE.replace("    key = ", "    key   =   ")
    client.type(file, newer)
    assert client.response("codeAction/resolve", **fix_all)["error"]["code"] == CONTENT_MODIFIED
    refused = client.response("workspace/executeCommand", command="keylint.applyAutofix", arguments=[old])
    assert refused["error"]["code"] == CONTENT_MODIFIED
    client.notify("$/cancelRequest", id=1)
    assert settle(client) == []
    assert log.read_text() == logged

    fresh = client.actions(file, diagnostic)[0]["edit"]
    assert fresh["documentChanges"][0]["textDocument"] == client.versioned(file)
    assert edited(file, newer, fresh) == newer.replace("(name, size)", "(name, size, dtype)")


def test_hover_on_a_suppressed_code_shows_its_page(client: Client, file: Path) -> None:
    line = "x = '😀KEY101'  # noqa: E501, KEY201"
    client.open(file, line)
    shown = hover(client, file.as_uri(), 0, line.index("KEY201") + 1)
    assert shown and shown["contents"] == {"kind": "markdown", "value": page("KEY201")}
    assert marked(line, shown["range"]) == "KEY201"
    for row, character in ((0, line.index("KEY101") + 1), (0, line.index("E501") + 1), (0, 500), (500, 0)):
        assert hover(client, file.as_uri(), row, character) is None


def test_another_buffer_counts_over_its_file(client: Client, tmp_path: Path) -> None:
    keys, main = write(tmp_path / "keys.py", KEYS), tmp_path / "main.py"
    assert codes(client.open(main, REPORTS)) == ["KEY201"]
    client.open(keys, KEYS_FIXED)
    assert client.diagnostics(main) == []
    client.close(keys)
    assert codes(client.diagnostics(main)) == ["KEY201"]
    report_change(client, write(keys, KEYS_FIXED))
    assert client.diagnostics(main) == []


def test_an_edit_rechecks_no_unrelated_buffer(client: Client, tmp_path: Path) -> None:
    client.open(tmp_path / "kernels.py", SAFE)
    client.open(tmp_path / "other.py", "")
    client.change(tmp_path / "other.py", "x = 1\n")
    assert settle(client) == []


def test_a_fix_in_another_file_follows_its_buffer(client: Client, tmp_path: Path) -> None:
    keys, main = write(tmp_path / "keys.py", KEYS), tmp_path / "main.py"
    [diagnostic] = client.open(main, REPORTS)
    assert edited(keys, KEYS, client.edit_of(client.actions(main, diagnostic)[0])) == KEYS_FIXED
    client.open(keys, "\n" + KEYS)
    edit = client.edit_of(client.actions(main, diagnostic)[0])
    assert client.versioned(keys) in [change["textDocument"] for change in edit["documentChanges"]]
    assert edited(keys, "\n" + KEYS, edit) == "\n" + KEYS_FIXED


def test_changed_project_settings_apply_with_and_without_a_watcher(client: Client, tmp_path: Path) -> None:
    file, pyproject = tmp_path / "headers.py", tmp_path / "pyproject.toml"
    assert client.open(file, DOUBTFUL) == []
    report_change(client, write(pyproject, "[tool.keylint]\nstrict = true\n"))
    assert [(each["code"], each["severity"]) for each in client.diagnostics(file)] == [("KEY102", 3)]
    write(pyproject, "[tool.keylint]\nstrict = true\nexclude = ['headers.py']\n")
    assert client.change(file, DOUBTFUL) == []


def test_the_baseline_applies_and_is_watched(client: Client, tmp_path: Path) -> None:
    source, baseline = Source(tmp_path / "kernels.py", SAFE), tmp_path / "accepted.json"
    write(tmp_path / "pyproject.toml", "[tool.keylint]\nbaseline = 'accepted.json'\n")
    write_baseline(baseline, [(source, findings_in(source))])
    assert client.open(source.path, "\n" + SAFE) == []
    [registration] = client.received("client/registerCapability")["registrations"]
    assert registration["registerOptions"]["watchers"] == [{"globPattern": "**/accepted.json"}]
    write_baseline(baseline, [])
    report_change(client, baseline)
    assert codes(client.diagnostics(source.path)) == ["KEY201"]


@pytest.mark.parametrize(
    ("setting", "named"), [("strct = true", "pyproject.toml: unknown"), ("baseline = 'gone.json'", "gone.json: cannot")]
)
def test_bad_project_settings_are_named_once(client: Client, tmp_path: Path, setting: str, named: str) -> None:
    file = tmp_path / "kernels.py"
    write(tmp_path / "pyproject.toml", f"[tool.keylint]\n{setting}\n")
    assert client.open(file, SAFE) == client.change(file, SAFE) == []
    [shown] = [message for message in settle(client) if message["method"] == "window/showMessage"]
    assert named in shown["params"]["message"]
    write(tmp_path / "pyproject.toml", "")
    assert codes(client.change(file, SAFE)) == ["KEY201"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"lineLength": 100, "lint": {"select": None, "ignore": {}}}, ["KEY201", "KEY102"]),
        ({"strict": False}, ["KEY201"]),
        ({"lint": {"select": ["key1"]}}, ["KEY102"]),
        ({"lint": {"ignore": ["KEY201"]}}, ["KEY102"]),
        ({"lint": {"enable": False}}, []),
        ({"exclude": ["kernels.py"]}, []),
        ({"configurationPreference": "editorOnly"}, ["KEY201"]),
        ({"configurationPreference": "editorOnly", "lint": {"extendSelect": ["KEY102"]}}, ["KEY201", "KEY102"]),
        ({"configurationPreference": "filesystemFirst", "strict": False}, ["KEY201", "KEY102"]),
        ({"configuration": "mine.toml"}, []),
    ],
)
def test_editor_settings_over_the_projects(client: Client, tmp_path: Path, settings: Json, expected: list[str]) -> None:
    write(tmp_path / "pyproject.toml", "[tool.keylint]\nstrict = true\n")
    write(tmp_path / "mine.toml", "[tool.keylint]\nignore = ['KEY2']\n")
    client.open(tmp_path / "kernels.py", SAFE + DOUBTFUL)
    configure(client, **settings)
    assert codes(client.diagnostics(tmp_path / "kernels.py")) == expected


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"lint": {"select": ["KEY2O1"]}}, "did you mean `KEY201`"),
        ({"strict": "yes"}, "`strict`: expected true or false"),
        ({"configurationPreference": "editor-first"}, "did you mean `editorFirst`"),
    ],
)
def test_bad_editor_settings_are_named(client: Client, file: Path, settings: Json, cause: str) -> None:
    configure(client, **settings)
    assert cause in client.received("window/showMessage")["message"]
    assert codes(client.open(file, SAFE)) == ["KEY201"]


def test_malformed_messages_do_not_end_the_server(client: Client, file: Path) -> None:
    client.write(b"{not json", b"[1]", b"{}", b'{"\xff": 1}', encode(id="unasked", result=None))
    client.notify("textDocument/didOpen", textDocument=3)
    client.notify("textDocument/didChange", textDocument={"uri": file.as_uri(), "version": 2}, contentChanges=[])
    assert client.response("textDocument/hover", position="here")["error"]["code"] == INVALID_PARAMS
    assert "error" in client.response("no/such/method", any=1)
    assert "error" in client.response("codeAction/resolve", title="forged", data=[1])
    assert "error" in client.response("workspace/executeCommand", command="keylint.applyAutofix", arguments=[3])
    assert "error" in client.response("workspace/executeCommand", command="unknown")
    assert codes(client.open(file, SAFE)) == ["KEY201"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_in_each_encoding_for_a_plain_editor(file: Path, encoding: str) -> None:
    # Only LF, CRLF and CR end a line.
    text = "# \f \u2028 \x85\n" + SAFE.replace("    key =", "    _ = 'é😀'; key =")
    with Client(capabilities={"general": {"positionEncodings": [encoding]}}) as client:
        assert client.capabilities["positionEncoding"] == encoding
        [diagnostic] = client.open(file, text)
        assert marked(text, diagnostic["range"], encoding) == "(name, size)"
        assert "relatedInformation" not in diagnostic
        fix, _, disable, fix_all = (action["edit"] for action in client.actions(file, diagnostic))
        assert "documentChanges" not in fix
        for edit in (fix, fix_all):
            assert edited(file, text, edit, encoding) == text.replace("(name, size)", "(name, size, dtype)")
        assert edited(file, text, disable, encoding) == text.replace("per kernel", "per kernel  # noqa: KEY201")
        assert all(message["method"] == PUBLISH for message in settle(client))


def test_several_folders_from_start_to_exit(tmp_path: Path) -> None:
    strict, lax, added = tmp_path / "strict", tmp_path / "lax", tmp_path / "added"
    options = {
        "globalSettings": {"exclude": ["made/*.py"]},
        "settings": [{"workspace": strict.as_uri(), "strict": True}, {"workspace": lax.as_uri()}],
    }
    with Client(strict, lax, options=options) as client:
        [registration] = client.received("client/registerCapability")["registrations"]
        assert {"globPattern": "**/pyproject.toml"} in registration["registerOptions"]["watchers"]
        client.notify("workspace/didChangeConfiguration", settings={"python": {}})
        assert codes(client.open(strict / "a.py", DOUBTFUL)) == ["KEY102"]
        assert client.open(lax / "a.py", DOUBTFUL) == client.open(lax / "made/b.py", SAFE) == []

        assert codes(client.open(added / "made/b.py", SAFE)) == ["KEY201"]
        event = {"added": [{"uri": added.as_uri(), "name": "added"}], "removed": []}
        client.notify("workspace/didChangeWorkspaceFolders", event=event)
        assert client.diagnostics(added / "made/b.py") == []

        assert client.request("shutdown") is None
        client.write(encode(method="exit"))
        assert client.process.wait(60) == 0


def test_a_fault_in_one_rule_leaves_the_others(file: Path) -> None:
    broken = (
        "from keylint.rules.registry import CHECKS; CHECKS['KEY999'] = lambda facts: 1 / 0;"
        "from keylint.server import main; main()"
    )
    with Client(command=[sys.executable, "-c", broken], options={"settings": {"debounceMs": 0}}) as client:
        assert codes(client.open(file, SAFE)) == ["KEY201"]
        assert f"{file}: KEY999 failed" in client.received("window/logMessage")["message"]
        assert client.change(file, "") == []


@pytest.mark.skipif(not version("pygls").startswith("1."), reason="ruff-lsp needs pygls 1")
def test_ruff_lsp_works_in_the_same_environment(tmp_path: Path) -> None:
    if not (ruff_lsp := shutil.which("ruff-lsp", path=Path(sys.executable).parent)):
        pytest.skip("ruff-lsp is not installed beside keylint")
    with Client(tmp_path, capabilities=CAPABLE, command=[ruff_lsp]) as client:
        assert "F401" in codes(client.open(tmp_path / "unused.py", "import os\n"))


def test_the_life_cycle_is_the_specifications() -> None:
    def run(*messages: bytes) -> tuple[int, list[int]]:
        framed = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in messages)
        result = subprocess.run(SERVER, input=framed, capture_output=True)
        assert result.stderr == b""
        return result.returncode, list(map(int, re.findall(rb'"code": (-\d+)', result.stdout)))

    start = encode(id=1, method="initialize", params={"processId": None, "rootUri": None, "capabilities": {}})
    too_early = encode(method="textDocument/didClose", params={"textDocument": {"uri": "untitled:1"}})
    shutdown, again, leave = encode(id=2, method="shutdown"), encode(id=3, method="shutdown"), encode(method="exit")
    assert run(too_early, shutdown, start, leave) == (1, [NOT_INITIALIZED])
    assert run(start, shutdown, again, leave) == (0, [INVALID_REQUEST])


def test_the_search_of_the_project_follows_buffers_and_the_disk(client: Client, tmp_path: Path) -> None:
    configure(client, strict=True)
    write(tmp_path / "pyproject.toml", "")
    file, writer = write(tmp_path / "loading.py", LOADER), tmp_path / "tools" / "saving.py"
    [doubtful] = client.open(file, LOADER)
    report_change(client, write(writer, WRITER))
    [certain] = client.diagnostics(file)
    assert (doubtful["severity"], certain["severity"]) == (3, 2)
    client.open(writer, "")
    assert client.diagnostics(file) == [doubtful]
    client.close(writer)
    assert client.diagnostics(file) == [certain]
    shutil.rmtree(writer.parent)
    client.notify("textDocument/didSave", textDocument={"uri": file.as_uri()})
    assert client.diagnostics(file) == [doubtful]
