"""Runs ONNX's own checker, with strict shape inference, on each path."""

import sys

import onnx

for path in sys.argv[1:]:
    print(path, flush=True)
    onnx.checker.check_model(path, full_check=True)
