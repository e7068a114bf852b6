"""The database file's format. Each step takes it from one version to the next."""

APPLICATION_ID = 0x544F4353  # "TOCS"

MIGRATIONS = [
    """
    CREATE TABLE cursor (position INTEGER NOT NULL);
    INSERT INTO cursor VALUES (-1);
    CREATE TABLE events (
        id TEXT PRIMARY KEY,
        date TEXT NOT NULL,
        type TEXT NOT NULL,
        country TEXT,
        merged_into TEXT,
        dossier TEXT NOT NULL
    );
    CREATE INDEX events_in_order ON events (date, id);
    CREATE TABLE reports (
        id TEXT PRIMARY KEY,
        event TEXT NOT NULL,
        registry INTEGER NOT NULL,
        encoder TEXT NOT NULL
    );
    CREATE INDEX reports_by_scoring ON reports (registry, encoder, event);
    CREATE TABLE live (id TEXT PRIMARY KEY, signature TEXT NOT NULL);
    CREATE TABLE alerts (id TEXT PRIMARY KEY, date TEXT NOT NULL, alert TEXT NOT NULL);
    CREATE TABLE deliveries (id TEXT PRIMARY KEY, delivery TEXT NOT NULL);
    CREATE TABLE documents (key TEXT PRIMARY KEY, document TEXT NOT NULL);
    CREATE TABLE analysed (revision TEXT PRIMARY KEY);
    CREATE TABLE rejections (
        id TEXT PRIMARY KEY,
        position TEXT NOT NULL,
        reason TEXT NOT NULL,
        raw BLOB NOT NULL
    );
    CREATE TABLE embeddings (key TEXT PRIMARY KEY, vector BLOB NOT NULL)
    """,
]
