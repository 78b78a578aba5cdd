"""Quantiles: of slices, of rolling windows and of groups."""
