"""The probability law of an amount: its moments, its sums over many coups, and ruin."""
