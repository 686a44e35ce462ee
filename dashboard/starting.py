"""What brings the first page sooner."""

import gc
import importlib
import threading

from streamlit import delta_generator
from streamlit.components.v2.component_manager import BidiComponentManager


def spare_streamlit() -> None:
    """Two searches that cannot find anything here, and that no setting turns off.

    One reads the metadata of every installed package for components; ours are not packaged. The other resolves the
    path of every imported module to learn whether this is a prompt. Both take longer the more is installed.
    """
    BidiComponentManager.discover_and_register_components = lambda self, start_file_watching=True: None
    delta_generator._use_warning_has_been_displayed = True  # pyright: ignore[reportPrivateUsage]


def import_ahead() -> None:
    """Import what the Overview needs in the background, while the browser starts its scripts."""

    def work() -> None:
        try:
            for name in ("..pages.overview", "scipy.special", "scipy.sparse"):
                importlib.import_module(name, __package__)
            gc.freeze()  # modules are never garbage, and walking them would stall a click now and then
        finally:
            gc.enable()

    threading.Thread(target=work, daemon=True).start()
