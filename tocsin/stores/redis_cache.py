"""What workers share only to save time. These keys expire, so Redis may evict them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import timedelta

from tocsin.stores.outage import OutageError
from tocsin.stores.redis_server import RedisServer

_LIFE = timedelta(days=7)


class RedisCache:
    """A fault reads as a miss."""

    def __init__(self, server: RedisServer, name: str) -> None:
        self._server = server
        self._prefix = server.key(f"cache:{name}:")

    def get(self, keys: Collection[str]) -> dict[str, bytes]:
        if keys:
            with suppress(OutageError), self._server.client() as client:
                values = client.mget([self._prefix + key for key in keys])
                return {
                    k: value for k, value in zip(keys, values, strict=True) if value is not None
                }
        return {}

    def put(self, values: Mapping[str, bytes]) -> None:
        with suppress(OutageError), self._server.client() as client:
            pipeline = client.pipeline(transaction=False)
            for key, value in values.items():
                pipeline.set(self._prefix + key, value, ex=_LIFE)
            pipeline.execute()
