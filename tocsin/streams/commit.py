from collections.abc import Sequence

from tocsin.schemas.ledger import Change, Entry
from tocsin.stages.link.linker import Linker
from tocsin.stores.protocols import StaleCursorError, Store


def link_and_commit(linker: Linker, store: Store, entries: Sequence[Entry]) -> Change:
    """Apply a stretch of the log exactly once, whoever else is trying to.

    Entries at or below the stored cursor are skipped. If another linker writes first, this one
    reloads and links what is left.
    """
    while True:
        change = linker.link(entries)
        try:
            store.commit(change)
        except StaleCursorError:
            continue
        linker.confirm(change)
        return change
