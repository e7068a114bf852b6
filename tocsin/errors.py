class TocsinError(Exception):
    """A fault that the user can mend. The message names the cause and, where it can, the fix."""
