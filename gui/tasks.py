"""The one route by which work leaves the UI thread."""

import ctypes
import gc
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from engine.core.messages import Cancelled, Progress, RumboError

T = TypeVar("T")
LONG_WORK_SECONDS = 1
SWEEP_MILLISECONDS = 20_000
CLOSING_MILLISECONDS = 100


@dataclass(eq=False)
class Task:
    title: str
    done: Callable[[Any], object] | None
    failed: Callable[[RumboError], object] | None
    stopped: Callable[[], object] | None = None
    owner: object = None
    share: float = 0
    cancelled: bool = False
    outdated: bool = False
    again: Callable[[], None] | None = None
    started: float = field(default_factory=time.monotonic)

    def progress(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share


class Tasks(QObject):
    """`done` and `failed` are called on the UI thread. A failure that has no handler goes to `unhandled`."""

    waiting_changed = Signal()
    unhandled = Signal(object)
    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._in_order = ThreadPoolExecutor(1)
        self._aside = ThreadPoolExecutor(2)
        self.again: Callable[[], None] | None = None  # during `unhandled`: runs the failed work once more
        self._active: list[Task] = []
        self._loading: dict[object, Task] = {}
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        # Left to itself, Python's collector could run in a worker and destroy a widget off the UI thread.
        gc.disable()
        self._sweeper = QTimer(self, interval=SWEEP_MILLISECONDS)
        self._sweeper.timeout.connect(self._sweep)
        self._sweeper.start()
        self._worked = False

    @property
    def idle(self) -> bool:
        return not self._active

    @property
    def awaited(self) -> Task | None:
        """The task that the user must wait for."""
        return next((task for task in self._active if task.title), None)

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[RumboError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
    ) -> None:
        """One after another, in the order given. With a title the window waits, showing progress and Cancel.

        Work that finishes in spite of Cancel is still delivered, because what it wrote is saved.
        """
        again = partial(self.run, title, work, done, failed, cancelled)
        self._start(self._in_order, Task(title, done, failed, cancelled, again=again), work)

    def load(
        self,
        key: object,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[RumboError], object] | None = None,
    ) -> None:
        """Reads in the background. A newer load under the same key replaces it, so a late result never shows.

        If the key is a widget that has since been deleted, the result is dropped.
        """
        if earlier := self._loading.get(key):
            earlier.cancelled = earlier.outdated = True
        self._loading[key] = Task("", done, failed, owner=key)
        self._start(self._aside, self._loading[key], work)

    def forget_loads(self) -> None:
        for task in self._loading.values():
            task.cancelled = task.outdated = True
        self._loading.clear()

    def give_back_memory(self) -> None:
        """In a moment, when the pages that have just been closed are deleted."""
        QTimer.singleShot(CLOSING_MILLISECONDS, self, _give_back)

    def finish(self) -> None:
        """Before closing: stops what can be stopped, and lets waiting answers reach the disk."""
        self.forget_loads()
        for task in self._active:
            task.cancelled, task.outdated = bool(task.title) or task.cancelled, True
        self._in_order.shutdown()
        self._aside.shutdown()
        self._sweeper.stop()
        gc.enable()

    def _sweep(self) -> None:
        """A full sweep is slow with a large school in memory, so it comes only after work, once that is over."""
        full = self._worked and self.idle
        gc.collect(2 if full else 0)
        self._worked &= not full

    def _start(self, pool: ThreadPoolExecutor, task: Task, work: Callable[[Progress], object]) -> None:
        if not self._sweeper.isActive():  # closed, and a timer has fired late
            return
        self._active.append(task)
        self._worked = True
        self.waiting_changed.emit()
        pool.submit(work, task.progress).add_done_callback(lambda future: self._ended.emit(task, future))

    def _deliver(self, task: Task, future: "Future[object]") -> None:
        self._active.remove(task)
        self._loading = {key: loading for key, loading in self._loading.items() if loading is not task}
        self.waiting_changed.emit()
        if time.monotonic() - task.started > LONG_WORK_SECONDS:
            self.give_back_memory()
        error = future.exception()
        if task.outdated or (isinstance(task.owner, QObject) and not isValid(task.owner)):
            return
        if isinstance(error, Cancelled):
            if task.stopped:
                task.stopped()
        elif isinstance(error, RumboError) and task.failed:
            task.failed(error)
        elif error:
            self.again = task.again
            self.unhandled.emit(error)
            self.again = None
        elif task.done:
            task.done(future.result())


def _give_back() -> None:
    """A closed page may hold a whole school, and glibc keeps what a thread has freed."""
    gc.collect()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
