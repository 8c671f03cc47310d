"""Where torch computes: the CPU, or an NVIDIA GPU."""

AUTO = "auto"
# Apple's GPUs are left out, since torch aborts on them in a forked worker.
DEVICE_PATTERN = r"auto|cpu|cuda(:\d+)?"


def torch_device(name: str) -> str:
    """`auto` is the first NVIDIA GPU if there is one, and otherwise the CPU. Calling this loads torch."""
    import torch

    if name == AUTO:
        return "cuda" if torch.cuda.is_available() else "cpu"
    if name != "cpu" and int(name.partition(":")[2] or 0) >= (count := torch.cuda.device_count()):
        raise ValueError(f"There is no device {name}. NVIDIA GPUs that torch can use: {count}.")
    return name


def cpu_has_fast_bfloat16() -> bool:
    """Intel's AVX-512 is slower in bfloat16 than in float32, unless it has AMX. Calling this loads torch."""
    import torch

    has = torch.cpu.get_capabilities()
    return bool(has.get("amx_bf16") or (has.get("avx512_bf16") and "Intel" not in has["cpu_name"]))
