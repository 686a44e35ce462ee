"""The writers: figures at a venue's size, LaTeX and Markdown tables, the report and the bundle."""
