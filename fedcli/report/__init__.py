"""Blocks of a report, the pieces from which kinds build them, and their renderers. It knows no kind of analysis."""
