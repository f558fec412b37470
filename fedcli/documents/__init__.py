"""Puts a result and its analyses together as a whole: the terminal's report, the HTML page and the exports."""
