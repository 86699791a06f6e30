import os
import time
from contextlib import closing
from functools import partial

import pytest

from regionseek.errors import Unavailable
from regionseek.sandbox import Crashed, Hung, Sandbox


@pytest.fixture(scope="module")
def evaluate():
    with closing(Sandbox(partial(partial, eval), size=1, seconds=2)) as sandbox:
        yield sandbox


def test_results_and_errors_come_back_from_another_process(evaluate):
    assert evaluate("__import__('os').getppid()") == os.getpid()
    with pytest.raises(ZeroDivisionError):
        evaluate("1 / 0")


@pytest.mark.parametrize(
    ("harm", "error"), [("__import__('os')._exit(1)", Crashed), ("__import__('time').sleep(60)", Hung)]
)
def test_a_crash_or_a_hang_fails_that_call_alone(evaluate, harm, error):
    with pytest.raises(error):
        evaluate(harm)
    assert evaluate("6 * 7") == 42


def test_time_spent_waiting_for_a_core_is_no_hang(monkeypatch):
    started = time.monotonic()
    monkeypatch.setattr("regionseek.sandbox._seconds_waited", lambda _: time.monotonic() - started)
    with closing(Sandbox(partial(partial, time.sleep), size=1, seconds=0.05)) as sandbox:
        assert sandbox(0.2) is None


def test_one_death_does_not_count_against_the_call(evaluate, tmp_path):
    marker = f"__import__('pathlib').Path({str(tmp_path / 'died')!r})"
    assert evaluate(f"{marker}.exists() or {marker}.touch() or __import__('os')._exit(1)") is True


def test_a_child_that_cannot_start_is_no_fault_of_the_picture():
    with closing(Sandbox(partial(os._exit, 1), size=1, seconds=2)) as sandbox, pytest.raises(Unavailable):
        sandbox()
