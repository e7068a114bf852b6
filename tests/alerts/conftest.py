from tests.link.conftest import pipeline, store

__all__ = ["pipeline", "store"]
