"""SVM work from MATLAB in Python, with proof that the numbers are the same."""

import sys
import types

import lazy_loader

__version__ = "0.4.0"

# __init__.pyi lists the public names. Each loads on first use, so that nobody waits for a
# library that they do not need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Where a pickle of version 1 looks for its classes
sys.modules["matsmo.model.model"] = sys.modules["matsmo.optimum.estimator"] = sys.modules[__name__]
sys.modules["matsmo.model.kernels"] = types.ModuleType("matsmo.model.kernels")
vars(sys.modules["matsmo.model.kernels"])["Kernel"] = type("Kernel", (), {})
