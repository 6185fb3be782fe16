"""Compiling a user's strategy with Numba, so that it does just what Python would.

Left alone, Numba lets ints wrap round, takes 2**-1 for 0, cuts floats down to ints and reads past the end of a list,
all without a word. So its compiler is given passes of our own (`pipeline`), which meet each operation in one of
three ways:

- An operation on the allow-list (`allowed`, with `number_rules` and `container_rules`) is compiled, often as a
  replacement that agrees with Python exactly (`arithmetic`, `overflow`, `containers`, `numpy_loops`, `small_ints`).
  Where only the values can tell, the replacement gives up with a fault (`faults`).
- What is surely a mistake (`mistakes`) is refused, with its line.
- Anything else is not known to agree, so the strategy is left for Python to play.

`lanes` then puts the function in a loop over the engine's lanes, which LLVM vectorises if it can (`vectorising`,
`shortcuts`). `watchdog` lets Ctrl-C end the user's own loops. `compiling` is the way in.

Only `faults`, `machine_code`, `snapshot` and `words` can be imported without Numba.
"""
