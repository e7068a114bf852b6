"""Where events and the state behind them are kept."""
