"""What every layer shares: the tables, Study, Selection, Result and the list of analyses."""
