import loky  # type: ignore[import-untyped]
import torch

from tocsin.errors import TocsinError
from tocsin.models.engine import Blueprint, Engine, TorchEngine
from tocsin.models.onnx_engine import OnnxEngine

# Python is about a sixth of the work on a CPU, and a process can run it on one core only.
_CORES_PER_PROCESS = 6
_GPU_BYTES_PER_PROCESS = 5 * 10**9


def pick_device(name: str = "auto") -> torch.device:
    """Resolve `auto`, `cpu`, `cuda` or `cuda:N` to a device that is present."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name == "cpu":
        return torch.device("cpu")
    kind, _, index = name.partition(":")
    if kind != "cuda" or not (index or "0").isdecimal():
        raise TocsinError(f"unknown device {name!r}: use auto, cpu, cuda or cuda:N")
    present = torch.cuda.device_count()
    if int(index or 0) >= present:
        raise TocsinError(
            f"device {name!r} is not available: torch {torch.__version__} finds "
            f"{present} CUDA devices. Use --device cpu, or install a CUDA build of torch."
        )
    return torch.device("cuda", int(index or 0))


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def processes_to_feed(device: torch.device) -> int:
    """How many analysing processes keep this hardware busy."""
    cores: int = loky.cpu_count()
    if device.type == "cpu":
        return max(1, cores // _CORES_PER_PROCESS)
    room: int = torch.cuda.get_device_properties(device).total_memory // _GPU_BYTES_PER_PROCESS
    # One core is left for reading and linking.
    return max(1, min(cores - 1, room))


def load_engine(blueprint: Blueprint, device: torch.device, *, fast: bool) -> Engine:
    """`fast` means compiled on a CPU, and half precision on a GPU."""
    if fast and device.type == "cpu":
        return OnnxEngine(blueprint)
    model = blueprint.build().eval()
    return TorchEngine(model.to(device, torch.float16 if fast else torch.float32))
