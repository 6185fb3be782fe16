"""Estimates, their standard errors and their confidence intervals."""
