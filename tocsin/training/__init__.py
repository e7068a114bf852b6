"""Training and evaluation. Nothing at run time imports this package."""
