"""Temporally coherent NMF."""
