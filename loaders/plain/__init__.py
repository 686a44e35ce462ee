"""Plain tables, which no harness wrote: what each column means, and how they become rows."""
