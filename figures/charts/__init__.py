"""One module an analysis. Its VIEWS names each way to draw the Result; the first is the default."""
