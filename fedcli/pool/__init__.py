"""Between the sites' cells and the rows of a result: what every kind of analysis needs. It knows no kind."""
