"""A run's tasks on a Dask cluster.

Users pass `client.get_executor()`, but the tasks go to its client. That executor never completes a future if the
scheduler is lost while the result is fetched, and reports a worker that is lost then as a ValueError.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

from puntobanco._support.errors import LostConnectionError

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Cluster(Executor):
    """Submits to the client of one of Dask's executors, with that executor's options."""

    def __init__(self, dask_executor: Any) -> None:
        # Dask offers no public way to reach an executor's client or its options.
        self._client = dask_executor._client
        # Dask would take two equal pure calls for one task, and cancelling either would cancel both.
        self._options = {**dask_executor._kwargs, "pure": False}
        if self._client.status != "running":
            raise LostConnectionError(
                f"the Dask client is {self._client.status}",
                argument="executor",
                remedy="Pass the executor of a connected client.",
            )
        self._address = self._client.scheduler.address

    def submit(self, function: Callable[_P, _T], /, *arguments: _P.args, **keywords: _P.kwargs) -> Future[_T]:
        try:
            remote = self._client.submit(function, *arguments, **keywords, **self._options)
        except Exception:
            self.require_scheduler()
            raise
        task: Future[_T] = Future()
        task.add_done_callback(lambda _: remote.release())  # This also takes a cancelled task off the cluster.
        self._client.loop.add_callback(self._complete, task, remote)
        return task

    def require_scheduler(self) -> None:
        """Raises ConnectionError if the scheduler is gone. Dask may then leave a task waiting for ever."""
        stream = self._client.scheduler_comm
        if self._client.status != "running" or stream is None or stream.closed():
            raise self._scheduler_lost()

    async def _complete(self, task: Future[_T], remote: Any) -> None:
        """Runs in the client's thread. If a worker is lost with the result, `gather` waits for it to be redone."""
        with suppress(InvalidStateError):  # The run may have cancelled the task meanwhile.
            try:
                result = await self._client.gather(remote, asynchronous=True)
            except (CancelledError, asyncio.CancelledError):
                task.cancel()
            except BaseException as error:
                fetching_failed = isinstance(error, OSError) and remote.status != "error"
                task.set_exception(self._scheduler_lost() if fetching_failed else error)
            else:
                task.set_result(result)

    def _scheduler_lost(self) -> LostConnectionError:
        return LostConnectionError(f"lost the Dask scheduler at {self._address}")
