"""The spec language: its model, and how a study is loaded, checked, resolved and read back."""
