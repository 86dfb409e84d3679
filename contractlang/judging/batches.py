"""Many requests, a few at a time."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from contractlang.judging.chat import Chat
from contractlang.judging.outages import Outages
from contractlang.judging.prompts import Prompt
from contractlang.judging.settings import Endpoint
from contractlang.model.values import Unknown


def ask_all(
    endpoint: Endpoint, prompts: Mapping[str, Prompt], receive: Callable[[str, str | Unknown], None], outages: Outages
) -> None:
    """Hands `receive` each reply as it comes, one at a time.

    After an interrupt no request is begun, but those under way are paid for, and are still received.
    """
    if not prompts:
        return
    lock = threading.Lock()

    def ask(chat: Chat, key: str) -> None:
        with lock:
            given_up = outages.reason_to_pause()
        reply = chat.ask(prompts[key]) if given_up is None else given_up
        with lock:
            if given_up is None:
                outages.note(reply)
            receive(key, reply)

    with closing(Chat(endpoint)) as chat, ThreadPoolExecutor(endpoint.jobs) as pool:
        try:
            for request in [pool.submit(ask, chat, key) for key in prompts]:
                request.result()
        finally:
            pool.shutdown(cancel_futures=True)
