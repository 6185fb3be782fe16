"""Reading one cell: a winner, a hand of cards, a number, an amount of money, a heading or the name of a column."""
