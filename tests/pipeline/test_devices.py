import pytest
import torch

from pipeline.devices import torch_device


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)


def test_a_gpu_is_taken_unless_another_device_is_named(two_gpus):
    assert [torch_device(name) for name in ("auto", "cpu", "cuda:1")] == ["cuda", "cpu", "cuda:1"]


def test_a_gpu_that_is_not_there_is_named(two_gpus):
    with pytest.raises(ValueError, match="no device cuda:2"):
        torch_device("cuda:2")
