"""What `backtest` and `risk` keep and show. `Trials` itself is beside the loops, since it can play a trial again."""
