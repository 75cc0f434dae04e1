"""The plugins that ship with SCBU. They are found through entry points, as any other is."""

import os

# ONNX Runtime reports to its makers unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
