"""Shoes and coups as data: arrays, streams and files."""
