from tocsin.settings import Settings
from tocsin.stores.protocols import Store
from tocsin.stores.sqlite import SqliteStore


def open_store(settings: Settings) -> Store:
    return SqliteStore(settings.db)
