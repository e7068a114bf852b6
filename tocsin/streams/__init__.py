"""The runners that drive the stages."""
