"""A speech workbench for phoneticians. Each name loads on first use, and none loads Qt. `__init__.pyi` lists them."""

import lazy_loader

from workbench.privacy import turn_off_telemetry

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

turn_off_telemetry()  # Every process that does our work comes here before it imports any such library.
