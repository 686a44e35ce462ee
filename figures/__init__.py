"""Results drawn and written: charts, tables and pictures."""
