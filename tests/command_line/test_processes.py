"""Workers, signals, terminals, and output that cannot be written."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from runs import COMMAND, Keylint, put, run, text_of
from samples import DOUBTFUL, KEYS, REPORTS, SAFE, SAFE_FIXED

from keylint.cli.execution import running
from keylint.cli.inputs.discovery import Task
from keylint.config.settings import Settings
from keylint.engine.analyzer import Analyzer
from keylint.source.files import Files


def put_many(count: int, text: str = SAFE) -> list[str]:
    names = [f"m{number:03}.py" for number in range(count)]
    put(dict.fromkeys(names, text))
    return names


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_give_what_one_process_gives(keylint: Keylint, method: str) -> None:
    put_many(20)
    put({"keys.py": KEYS, "reports.py": REPORTS, "low.py": DOUBTFUL, "bad.py": "def ("})
    script = f"import multiprocessing as m, keylint.cli as c; m.set_start_method({method!r}); exit(c.main())"
    assert run(sys.executable, "-c", script, "check", "--jobs=3") == keylint("check", "--jobs=1", "--no-cache")


def name_or_death(task: Task, analyzer: Analyzer) -> Path:
    if task.path.name in ("3", "4", "39"):
        os.kill(os.getpid(), signal.SIGKILL)
    return task.path


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_killed_worker_costs_only_its_file(project: Path) -> None:
    tasks = [Task(Path(str(number)), Settings(project)) for number in range(40)]
    results = running.run_all(name_or_death, tasks, 2, Files())
    assert [number for number, task in enumerate(tasks) if results[number] != task.path] == [3, 4, 39]
    assert "died (signal 9" in str(results[3])


def test_ctrl_c_while_fixing_leaves_every_file_whole() -> None:
    names = put_many(80)
    process = subprocess.Popen(
        [*COMMAND, "check", "--fix", "--no-cache", "--jobs=2"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while text_of(names[0]) == SAFE and process.poll() is None:
        time.sleep(0.001)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"error: interrupted\n", 130)
    assert {text_of(name) for name in names} <= {SAFE, SAFE_FIXED}
    assert sorted(os.listdir()) == [*names, "pyproject.toml"]


def test_a_full_disk_leaves_the_file_whole() -> None:
    large = SAFE + "#" * 5000
    put({"large.py": large, "small.py": SAFE})
    ran = run(*COMMAND, "check", "--fix", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert (ran.status, ran.files) == (2, ["large.py"])
    assert ran.err == "error: large.py: cannot write: File too large; it was left as it is\n"
    assert (text_of("large.py"), text_of("small.py")) == (large, SAFE_FIXED)
    assert not list(Path().glob("*.tmp"))


def test_a_closed_pipe_ends_quietly() -> None:
    put_many(2)
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "check"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_an_error() -> None:
    put_many(1)
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "check"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: cannot go on: No space left on device\n")


def test_a_long_run_on_a_terminal_shows_progress(keylint: Keylint, monkeypatch: pytest.MonkeyPatch) -> None:
    termios = pytest.importorskip("termios")
    names = put_many(5)
    monkeypatch.setattr(running, "_SECONDS_BEFORE_PROGRESS", -1)
    assert keylint("check", "--no-cache").err == ""
    screen, device = os.openpty()
    termios.tcsetwinsize(device, (24, 80))
    with open(device, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        assert keylint("check", "--no-cache").files == names
        assert b"1/5" in os.read(screen, 10_000)
    os.close(screen)
