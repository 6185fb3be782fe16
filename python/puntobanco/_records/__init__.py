"""Histories of real shoes: reading them, and auditing them."""
