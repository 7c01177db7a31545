# SPDX-License-Identifier: LGPL-2.1-or-later
"""Starts all of the package's Python threads.

A thread that starts while the interpreter is being finalised can crash it. So none starts after
`stop_starting`, and work that finds no thread is done by its caller.
"""

import os
import queue
import threading
import time
from collections.abc import Callable, Sequence

# A set needs no lock, which a fork or a daemon's end could leave taken.
_starting: set[threading.Thread] = set()
os.register_at_fork(after_in_child=_starting.clear)
_is_ending = False


def _start(work: Callable[..., None], *arguments: object) -> threading.Thread | None:
    """Returns None if the program is ending, or if the system has no more threads."""
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    _starting.add(thread)
    try:
        if _is_ending:
            return None
        thread.start()
        return thread
    except RuntimeError:
        return None
    finally:
        _starting.discard(thread)


def stop_starting() -> None:
    """For the end of the program. It waits for the starts that are under way."""
    global _is_ending
    _is_ending = True
    under_way = _starting.copy()
    while under_way & _starting:
        time.sleep(0.001)


def end_daemon_with_program() -> None:
    """Quietly ends the calling thread, if it is a daemon and the program is ending."""
    if _is_ending and threading.current_thread().daemon:
        raise SystemExit


def _serve(tasks: "queue.SimpleQueue[Callable[[], None] | None]") -> None:
    for task in iter(tasks.get, None):
        task()
        del task  # An idle thread must keep no file open.
    tasks.put(None)


class Pool:
    """Runs tasks on up to `size` threads. The pool of concurrent.futures would take no work once
    the main thread has ended."""

    def __init__(self, size: int) -> None:
        self.size, self._n_threads = size, 0
        self._tasks: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()

    def submit(self, task: Callable[[], None]) -> None:
        """The task must not raise."""
        if self._n_threads < self.size and _start(_serve, self._tasks):
            self._n_threads += 1
        if self._n_threads:
            self._tasks.put(task)
        else:
            task()

    def stop(self) -> None:
        """The threads end after the tasks that have been submitted. It does not wait for them."""
        self._tasks.put(None)


def run_at_once(tasks: Sequence[Callable[[Callable[[], None]], None]]) -> None:
    """Runs the tasks in parallel, and raises the first failure. Each task must call its argument
    now and then, which raises once another task has failed."""
    failures: list[BaseException] = []

    def check() -> None:
        if failures:
            raise InterruptedError

    def run(task: Callable[[Callable[[], None]], None]) -> None:
        try:
            task(check)
        except BaseException as error:
            failures.append(error)

    threads = [None, *(_start(run, task) for task in tasks[1:])]
    for task, thread in zip(tasks, threads):
        if not thread:
            run(task)
    for started in filter(None, threads):
        run(lambda _: started.join())
    if failures:
        raise failures[0]
