"""The entry for `streamlit run dashboard/app.py [-- PATH...]`. `evalsight serve` runs the same app."""

import sys

import streamlit as st

from evalsight.dashboard.live import LiveStudy  # pyright: ignore[reportMissingImports]
from evalsight.dashboard.server import app_arguments  # pyright: ignore[reportMissingImports]
from evalsight.dashboard.starting import import_ahead  # pyright: ignore[reportMissingImports]

app = st.App(**app_arguments(LiveStudy(sys.argv[1:]), token=None))
import_ahead()
