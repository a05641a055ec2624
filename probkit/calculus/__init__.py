"""Private. Definite integrals and sums over regions, by methods that are complete for their kind.

Every module here imports sympy, so the rest of probkit imports them only when it needs them.
"""
