"""Translates ATLAS cohort definitions and concept sets into specs."""
