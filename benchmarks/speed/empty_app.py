"""The least that a Streamlit page with one filter can do."""

import streamlit as st

st.title("Empty")
st.text(st.sidebar.multiselect("Level", range(1, 6)))
