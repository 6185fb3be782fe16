"""The audit: whether recorded shoes were dealt correctly and fairly.

audit.py runs it, and result.py reports it. The statistical tests are in three groups: winners.py needs only the
results, card_frequencies.py counts the cards, and card_order.py looks for traces of a poor shuffle. Each test gives a
`Tested` or an `Untested`, from checks.py.
"""
