"""The transformer models, and the devices that they run on."""
