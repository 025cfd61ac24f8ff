"""Support for compiled code: Numba's decorators and cache, bit sets, random numbers and threads."""
