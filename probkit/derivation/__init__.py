"""Working that can be read and rechecked: terms make steps, and steps make a derivation."""
