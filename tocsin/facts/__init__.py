"""Place, date and toll, read from an incident's sentences."""
