import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from tocsin.monitor import Monitor
from tocsin.stores.protocols import Store


@dataclass
class Desk:
    """What every route works with."""

    store: Store
    monitor: Monitor
    stopping: Callable[[], bool]  # ends the streams, for which the server would wait
    retyping: threading.Lock = field(default_factory=threading.Lock)  # the models take one caller


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]
