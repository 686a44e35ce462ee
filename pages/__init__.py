"""One Streamlit page a module. Each has `show(view)`, and only arranges widgets."""
