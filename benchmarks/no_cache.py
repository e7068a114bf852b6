class NoCache:
    """An embedding cache that keeps nothing."""

    def get_vectors(self, keys: object) -> dict[str, bytes]:
        return {}

    def put_vectors(self, vectors: object) -> None:
        pass
