"""People's own verdicts, exclusions and audit labels, placed in a loaded study."""
