"""Per-clip computations, and the engine that runs them in parallel and remembers their results."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
