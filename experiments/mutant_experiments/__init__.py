"""Training, tournaments and benchmarks: the functions behind the `mutant` command.

__init__.pyi lists the names. They are imported on first use, so that `mutant` starts quickly.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
