"""The documented tables: users' own queries over them, and their export."""
