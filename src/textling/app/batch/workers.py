"""Where chunks are annotated: in this process, on this machine's cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

from textling.app.batch.annotate import Annotation, Task, annotate
from textling.errors import TextlingError, require_extra

T = TypeVar("T")
Pending: TypeAlias = Callable[[], list[Annotation]]
"""Waits for a task's result."""

_CONNECT_SECONDS = 10


class Workers(NamedTuple):
    """Something that runs tasks."""

    submit: Callable[[Task], Pending]
    capacity: Callable[[], int]
    """How many tasks can run at once; a cluster may grow and shrink."""


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    """`count` processes; for one, this process."""
    if count <= 1:
        yield Workers(lambda task: partial(annotate, task), lambda: 1)
        return
    # Each process has a core, so threads in NumPy would only compete.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Forking would copy the progress bar's thread and the open checkpoint. Windows waits on 61 processes at most.
    count = min(count, 61) if os.name == "nt" else count
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)

    def submit(task: Task) -> Pending:
        with _interrupts_held():
            return pool.submit(annotate, task).result

    try:
        yield Workers(submit, lambda: count)
    except BrokenExecutor as error:
        raise TextlingError("A worker was killed, perhaps for lack of memory. Try fewer --workers.") from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(address: str, say: Callable[[str], None]) -> Iterator[Workers]:
    """The workers of a Dask scheduler, which gives a lost worker's tasks to the others."""
    require_extra("batch", "distributed")
    from distributed import Client

    # Each failure is reported below, in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise TextlingError(f"Cannot reach a Dask scheduler at {address} ({error}). Check the address.") from error

    def guarded(call: Callable[[], T]) -> T:
        try:
            return call()
        except TextlingError:
            raise
        except Exception as error:  # Dask's failures share no base class.
            raise TextlingError(
                f"The cluster at {address} failed ({type(error).__name__}: {error}). "
                "Check that it is running, and that its scheduler and workers have textling."
            ) from error

    def submit(task: Task) -> Pending:
        return partial(guarded, guarded(lambda: client.submit(annotate, task, pure=False)).result)

    def capacity() -> int:
        return sum(guarded(client.nthreads).values())

    with client:
        if not capacity():
            say(f"The scheduler at {address} has no workers yet. Waiting for one.")
        yield Workers(submit, capacity)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started within this is deaf to Ctrl-C from its first instruction, so only its parent reacts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
