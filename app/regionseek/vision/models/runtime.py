"""OpenVINO, imported late and without its telemetry, at the best precision that this CPU has."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

ACTIVATION_GROUP = 128


def openvino() -> Any:
    """The only way in: a plain `import openvino` loads its model converter, which reports usage."""
    for reporter in ("openvino.tools.ovc", "openvino_telemetry"):
        sys.modules[reporter] = None  # type: ignore[assignment]
    import openvino
    import openvino.opset13

    return openvino


def arithmetic() -> dict[str, object]:
    """How to multiply by int8 weights: in bf16 on a CPU with AMX, and otherwise in float32.

    Given float32 and a CPU with VNNI, OpenVINO rounds the activations as they come and multiplies in int8.
    Fixed activation scales would be a little faster, but SigLIP's outliers break them.
    """
    # NumPy's name for the instructions of Sapphire Rapids, with which AMX came.
    if "AVX512_SPR" in np.show_config("dicts")["SIMD Extensions"].get("found", ()):
        return {"INFERENCE_PRECISION_HINT": "bf16"}
    return {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": str(ACTIVATION_GROUP)}


class Network:
    """A compiled graph with one output. Calls from several threads take turns."""

    def __init__(self, path: Path, threads: int) -> None:
        # Pinned threads would put every process of the service on the same cores.
        settings = {"INFERENCE_NUM_THREADS": threads, "NUM_STREAMS": 1, "ENABLE_CPU_PINNING": False}
        self._compiled = openvino().Core().compile_model(path, "CPU", settings | arithmetic())

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        return self._compiled.create_infer_request().infer(inputs)[0]
