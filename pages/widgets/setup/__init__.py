"""The parts of the Files page: the list, uploads, and the forms for evalsight.toml."""
