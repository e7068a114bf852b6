"""The command line. Imports that are slow stay inside the commands that need them."""
