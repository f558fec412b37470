"""Studies that run again by the calendar, their history and their alerts."""
