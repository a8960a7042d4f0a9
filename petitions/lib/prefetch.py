"""Preparing the next piece of work while the database stores the last."""

import sys
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

# The caller waits this long for the interpreter after each answer from the database. The default is 5 ms.
_SWITCH_SECONDS = 0.0005


def prefetched[T](items: Iterator[T]) -> Generator[T]:
    """The same items, each made in another thread while the one before is in use.

    Making one must not query the database, because that thread is outside the caller's connection.
    """
    context, usual = copy_context(), sys.getswitchinterval()  # the context holds the language
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with ThreadPoolExecutor(1) as thread:
            coming = thread.submit(context.run, next, items, None)
            while (item := coming.result()) is not None:
                coming = thread.submit(context.run, next, items, None)
                yield item
    finally:
        sys.setswitchinterval(usual)
