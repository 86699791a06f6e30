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


class Network:
    """A compiled graph with one output. Calls from several threads take turns."""

    def __init__(self, path: Path, threads: int) -> None:
        core = openvino().Core()
        # OpenVINO proposes bf16 on a CPU that has it. Its float16, on ARM, is too narrow for the outliers.
        has_bf16 = core.get_property("CPU", "INFERENCE_PRECISION_HINT") == openvino().Type.bf16
        settings = {
            "INFERENCE_PRECISION_HINT": "bf16" if has_bf16 else "f32",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": str(ACTIVATION_GROUP),
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": 1,
            "TBB_PARTITIONER": "AUTO",  # Equal shares would wait for the core that finds keypoints too.
            "ENABLE_CPU_PINNING": False,  # It would put every process of the service on the same cores.
        }
        self._compiled = core.compile_model(path, "CPU", settings)

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        return self._compiled.create_infer_request().infer(inputs)[0]
