"""The parts of Browse: the grid, the item view with its panels, and reviewing."""
