from tocsin.settings import Settings
from tocsin.stores.protocols import Store
from tocsin.stores.sqlite import SqliteStore


def open_store(settings: Settings) -> Store:
    """The deployment if its servers are set, or else the file."""
    if not settings.names_deployment():
        return SqliteStore(settings.db)
    from tocsin.stores.deployment import DeploymentStore

    return DeploymentStore(settings)
