import pytest
import torch
import transformers

from tocsin.errors import TocsinError
from tocsin.models.device import open_engine, pick_device
from tocsin.models.engine import TorchEngine
from tocsin.models.hub import fetch

ROWS = [[1, *range(3, 3 + length), 2] for length in (20, 1, 9, 40, 9, 3)]
CPU = torch.device("cpu")


@pytest.fixture
def model(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.BertConfig(vocab_size=64, num_hidden_layers=2, **sizes)
    return transformers.BertModel(config).eval()


@torch.inference_mode()
def pooled(engine, rows=ROWS):
    found = {}
    for numbers, states in engine.in_batches(rows):
        found.update(zip(numbers, states.pooled.cpu(), strict=True))
    return torch.stack([found[number] for number in range(len(rows))])


def test_int8_agrees_with_full_precision_whatever_the_batch(model):
    full = pooled(open_engine(model, CPU, fast=False))
    engine = open_engine(model, CPU, fast=True)
    assert torch.allclose(pooled(engine), full, atol=0.02)
    assert torch.allclose(pooled(engine, ROWS[2:3])[0], pooled(engine)[2], atol=1e-6)


def test_a_model_is_compiled_once_and_again_when_its_weights_change(model, tmp_path):
    open_engine(model, CPU, fast=True)
    [compiled] = tmp_path.rglob("*.onnx")
    written = compiled.stat().st_mtime_ns
    open_engine(model, CPU, fast=True)
    assert compiled.stat().st_mtime_ns == written
    model.encoder.layer[1].output.dense.weight.data += 0.1
    open_engine(model, CPU, fast=True)
    assert len(list(tmp_path.rglob("*.onnx"))) == 2


def test_batches_shrink_after_running_out_of_memory(model):
    class Small(TorchEngine):
        def run(self, token_ids):
            if len(token_ids) > 2:
                raise torch.OutOfMemoryError
            return super().run(token_ids)

    assert torch.allclose(pooled(Small(model)), pooled(TorchEngine(model)), atol=1e-5)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_half_precision_on_a_gpu_agrees_with_the_cpu(model):
    full = pooled(open_engine(model, CPU, fast=False))
    assert torch.allclose(pooled(open_engine(model, pick_device(), fast=True)), full, atol=0.02)


@pytest.mark.parametrize(("name", "message"), [("cuda:99", "not available"), ("tpu", "unknown")])
def test_an_absent_device_is_an_error(name, message):
    with pytest.raises(TocsinError, match=message):
        pick_device(name)


def test_a_failed_download_says_what_to_do(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(TocsinError, match=r"could not download.*no network"):
        fetch("tocsin/absent")
