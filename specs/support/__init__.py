"""What both programs need and no study depends on: the terminal, logs, and the files that users write."""
