"""What it is worth to see cards before betting."""
