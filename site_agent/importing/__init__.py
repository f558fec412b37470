"""Fills a store from a source: OMOP files, native tables through a mapping, or a warehouse."""
