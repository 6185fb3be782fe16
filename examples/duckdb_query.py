"""Runs SQL over simulated coups, without holding them all in memory. Usage: duckdb_query.py [SHOES]"""

import sys

import duckdb

import puntobanco as pb

coups = pb.stream(float(sys.argv[1]) if len(sys.argv) > 1 else 10_000, seed=1)
for winner, count in duckdb.sql("SELECT winner, count(*) FROM coups GROUP BY winner ORDER BY winner").fetchall():
    print(pb.Winner(winner).name.lower(), count)
