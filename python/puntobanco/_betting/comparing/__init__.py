"""`compare`: many systems on the same shoes, and whether the best of them was only lucky.

compare.py        the public function
naming.py         each system's name and parameters
side_by_side.py   playing them all on one deal of the shoes
fair_shoes.py     shoes like those of a search, on which every bet has its usual odds
luck.py           the test, which repeats the search on those
fresh.py          the best system's backtest on shoes that had no part in the choice
unchanged.py      the check that the systems still bet as they did, before luck and fresh play them again
comparison.py     the result
tables.py         its tables
wording.py        its verdict in words
picture.py        its plot
search.py         what all these are told of a search
batch_results.py  what lets the run loop do their jobs
"""
