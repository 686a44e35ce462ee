"""One module an analysis, holding an Analysis of the same name."""
