"""Keeping the libraries that the workbench uses from reporting on its use."""

import os


def turn_off_telemetry() -> None:
    """Set the switches that libraries read as they load. Worker processes inherit them."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime would keep a device id and send events to Microsoft
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # huggingface_hub and hf-xet would report on each download
