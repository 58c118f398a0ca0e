"""The .m files under Octave against the port, step by step. Importing this starts nothing."""

from matsmo.parity.harness import assert_parity, check_recording, compare
from matsmo.parity.report import Report, Row

__all__ = ["Report", "Row", "assert_parity", "check_recording", "compare"]
