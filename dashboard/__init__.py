"""Entry points: the command line and the Streamlit server."""
