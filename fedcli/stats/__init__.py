"""Pooling: the sites' numbers go in, and rows of estimates come out. It writes no text and knows no kind of analysis.

A site releases each count as `Bounds`: exact, rounded, or hidden (from 0 to its threshold). Even a plain count pools
its attrition here, so the modules that it needs use NumPy alone, and the others import SciPy where they call it.
"""
