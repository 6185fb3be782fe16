"""The review: whether a bettor's recorded wagers show more than luck.

reviewing.py has the public functions, and floor.py takes a file through these steps:

1. settlement.py works out what the rules pay on each wager. payments.py and house_habits.py check what was paid.
2. ledger.py lays out one bettor's wagers by coup and bet, with odds that ties.py fits to the records.
3. winnings.py tests the wins. card_tests.py tests the stakes against the cards, through counting.py and next_cards.py.
4. The figures make an `Assessment`. words.py, floor_words.py, page.py and plot.py show it, for `Review` and `Reviews`.
"""
