"""How a small chance, and money on a chart's axis, are written for people."""

from puntobanco._support.money import amount_words


def one_in_words(chance: float) -> str:
    """Writes a small chance to three digits, as in "1 in 12,300"."""
    if chance < 1e-12:
        return "under 1 in a trillion"
    to_three_digits = float(f"{1 / chance:.3g}")
    return f"1 in {to_three_digits:,.0f}"


def money_tick_label(amount: float, _position: int) -> str:
    """Formats a tick of a Matplotlib axis."""
    return amount_words(round(amount, 9) + 0.0)  # Adding zero turns −0.0 into 0.0.
