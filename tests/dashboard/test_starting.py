import subprocess
import sys

CHECK = """
from streamlit import delta_generator
from streamlit.components.v2.component_manager import BidiComponentManager
print(delta_generator._use_warning_has_been_displayed, BidiComponentManager.discover_and_register_components.__name__)
"""


def test_streamlit_still_has_what_we_turn_off():
    """In a process of its own, where nothing has been turned off yet."""
    said = subprocess.run([sys.executable, "-c", CHECK], capture_output=True, text=True, check=True).stdout
    assert said.split() == ["False", "discover_and_register_components"]
