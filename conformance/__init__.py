"""A conformance suite for HIP. Imports nothing: every pytest run in the environment loads this.

PYTEST_DONT_REWRITE
"""

__version__ = "0.3.0"
