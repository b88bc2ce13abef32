"""Starts the real systems that the tests use, all on loopback."""

from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MODULE = ROOT / "annotated-policy.wasm"
LOOPBACK = "127.0.0.1"

Json = dict[str, Any]
