"""The one step that turns the parts of all files into a study."""
