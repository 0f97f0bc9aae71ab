"""The `encoder` benchmark with every library held to AVX2, as on a processor without VNNI or bfloat16.

ONNX Runtime has no such setting, so it is left out. On a processor that has only AVX2, `encoder` includes it.
"""

import os


def compare(scale: float) -> list[dict]:
    """The libraries read these variables as they load."""
    os.environ.update(dict.fromkeys(["ONEDNN_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS", "CT2_FORCE_CPU_ISA"], "AVX2"))
    os.environ.update(ATEN_CPU_CAPABILITY="avx2", NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2,+fma")
    import encoder

    return [row | {"work": f"AVX2: {row['work']}"} for row in encoder.compare(scale / 2, onnx=False)]
