"""Events in the shapes that other tools read."""
