"""What `backtest` and `risk` return."""
