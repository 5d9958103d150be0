"""The numeric loops: serial, free of the GIL, and blind to what the data means.

Each is compiled on first use, through a decorator in `jit`. To write one:

- Fix dtype and layout in the Python wrapper, so that it compiles once. Each compilation costs a new
  user up to a second, so what every run needs is a `lean_kernel`: plain loops, no array methods.
- Keep it in one file with the jitted functions that it calls. Numba's cache misses edits to others.
- Never use ``fastmath=True``: it makes tests for NaN false, and NaN is how a gap is held.
- Give it a slow, obvious twin in ``tests/kernels/``.
"""
