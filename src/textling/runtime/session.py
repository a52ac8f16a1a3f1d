"""The one place that opens ONNX Runtime."""

import os
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from numpy.typing import NDArray

from textling.errors import TextlingError


@cache
def import_onnxruntime() -> ModuleType:
    """ONNX Runtime with its telemetry off; official builds upload events by default."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    # The variable comes too late for a host program that imported the runtime first.
    onnxruntime.disable_telemetry_events()
    module: ModuleType = onnxruntime
    return module


class Session:
    """A loaded graph. Thread-safe, and usable in a forked child."""

    def __init__(self, path: Path) -> None:
        runtime = import_onnxruntime()
        options = runtime.SessionOptions()
        # A thread pool spins between calls and does not survive fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self._session = runtime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # The runtime's exceptions share no base class.
            raise TextlingError(
                f"{path} is not a graph that ONNX Runtime {runtime.__version__} can load ({error}). "
                "Export the model again, or upgrade onnxruntime."
            ) from error
        self.outputs: list[str] = [output.name for output in self._session.get_outputs()]
        # A call that is given no options takes some microseconds longer.
        self._run_options = runtime.RunOptions()

    def run(self, inputs: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """The graph's outputs, in the order of `outputs`."""
        results: list[NDArray[Any]] = self._session.run(self.outputs, inputs, self._run_options)
        return results
