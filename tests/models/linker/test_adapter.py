import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import torch
from huggingface_hub import constants, create_repo, upload_file, upload_folder
from safetensors.torch import load_file
from transformers import AutoModel, AutoProcessor

from modeling_discre import checkpoint_path, load_parser
from modeling_discre.models.linker import adapter_linker
from tests.models.linker.tiny import SIZES, tiny_linker
from training.linker.adapter import Adapter, fresh_linker, save_adapter, start_from

TEXTS = ["I skipped the gym because my knee hurts. If it rains, we stay in.", "hello"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The folders of an adapter and of its encoder, and the vectors from before the two were merged."""
    folder = tmp_path_factory.mktemp("adapter")
    model, processor = tiny_linker(folder / "encoder")
    model.config.adapter["encoder"] = "someone/encoder"
    adapter = Adapter(model, fixed=1, rank=2, scale=2.0)
    for weight in adapter.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    for weight in (*adapter.parameters(), *model.heads.parameters(), *model.cutter.parameters()):
        weight.data = weight.data.half().float()
    save_adapter(model, adapter, processor, folder / "adapter")
    return folder / "adapter", folder / "encoder", model.eval()(**processor(TEXTS)).message_embeddings.detach()


def test_the_merged_model_is_the_one_that_was_trained(trained, monkeypatch):
    adapter, encoder, vectors = trained
    monkeypatch.setenv("DISCRE_ENCODER", str(encoder))
    assert {file.name for file in adapter.iterdir()} == {"config.json", "model.safetensors", "processor_config.json"}
    torch.testing.assert_close(torch.from_numpy(load_parser(adapter).embed(TEXTS)), vectors, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("cut_layers", [1, 2])
def test_a_model_moves_toward_a_saved_adapter_but_keeps_a_first_pass_over_other_layers(trained, tmp_path, cut_layers):
    model, _ = tiny_linker(tmp_path / "encoder")
    saved = load_file(trained[0] / "model.safetensors")
    model.config.adapter = json.loads((trained[0] / "config.json").read_text())["adapter"]
    model.config.cut_layers, adapter = cut_layers, Adapter(model, fixed=1, rank=2, scale=2.0)
    for weight in model.cutter.parameters():
        torch.nn.init.zeros_(weight)
    taken = start_from(trained[0], model, adapter, share=0.5)
    name, up = list(adapter.named_weights())[1]  # it starts at zero
    assert torch.equal(up, saved[name].float() / 2) and up.any()
    assert ("cutter" in taken) == bool(model.cutter.head.weight.any()) == (cut_layers == 1)


def test_the_encoder_comes_from_the_hub(trained, hub, monkeypatch):
    adapter, encoder, vectors = trained
    monkeypatch.delenv("DISCRE_ENCODER", raising=False)
    with pytest.raises(OSError, match="hf download someone/encoder model.safetensors tokenizer.json .*DISCRE_ENCODER"):
        load_parser(adapter)
    create_repo("someone/encoder")
    upload_folder(repo_id="someone/encoder", folder_path=encoder)
    torch.testing.assert_close(torch.from_numpy(load_parser(adapter).embed(TEXTS)), vectors, atol=1e-4, rtol=1e-4)


@pytest.fixture
def pinned(trained, hub, tmp_path, monkeypatch):
    """An adapter that records the revision of its encoder, which is on the Hub."""
    monkeypatch.delenv("DISCRE_ENCODER", raising=False)
    create_repo("someone/encoder")
    revision = upload_folder(repo_id="someone/encoder", folder_path=trained[1]).oid
    folder = shutil.copytree(trained[0], tmp_path / "pinned")
    config = json.loads((folder / "config.json").read_text())
    config["adapter"]["revision"] = revision
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def is_as_trained(folder, trained):
    return torch.allclose(torch.from_numpy(load_parser(folder, dtype="float32").embed(TEXTS)), trained[2], atol=1e-3)


def change_upstream():
    upload_file(repo_id="someone/encoder", path_or_fileobj=b"other", path_in_repo="model.safetensors")


def downloads(hub):
    return [path.rpartition("/")[2] for method, path in hub.requests if method == "GET" and "/resolve/" in path]


def test_a_new_adapter_records_its_encoders_revision(pinned, hub):
    (revision,) = hub.history
    assert fresh_linker("someone/encoder", 2.0, **SIZES)[0].config.adapter["revision"] == revision


def test_a_later_commit_upstream_changes_nothing(pinned, trained):
    change_upstream()
    assert is_as_trained(pinned, trained)


def test_where_a_mirror_serves_only_main_the_checksum_decides(pinned, trained, hub, tmp_path):
    upload_file(repo_id="someone/encoder", path_or_fileobj=b"news", path_in_repo="README.md")
    hub.history.clear()
    assert is_as_trained(pinned, trained)
    change_upstream()
    with pytest.raises(OSError, match="another checksum.* --revision [0-9a-f]{40} "):
        AutoModel.from_pretrained(pinned, cache_dir=tmp_path / "empty")


def test_the_cache_is_used_unless_it_is_damaged_or_a_download_is_forced(pinned, trained, hub):
    load_parser(pinned)
    hub.requests.clear()
    load_parser(pinned)
    assert not hub.requests
    for kind in (AutoModel, AutoProcessor):
        kind.from_pretrained(pinned, force_download=True)
    assert downloads(hub) == ["model.safetensors", "tokenizer.json"]
    next(Path(constants.HF_HUB_CACHE).glob("*/snapshots/*/model.safetensors")).write_bytes(b"cut short")
    assert is_as_trained(pinned, trained)


def test_a_broken_connection_gets_advice(pinned, monkeypatch):
    class ProxyError(Exception):
        """As the HTTP library's errors, it is no OSError."""

    monkeypatch.setattr(adapter_linker, "hf_hub_download", mock.Mock(side_effect=ProxyError))
    with pytest.raises(OSError, match=r"could not be downloaded \(ProxyError\).*hf download"):
        load_parser(pinned)


def test_another_models_encoder_in_the_variable_is_passed_over(pinned, trained, hub, tmp_path, monkeypatch):
    other = tmp_path / "encoders/a"
    other.mkdir(parents=True)
    for name in ("model.safetensors", "tokenizer.json"):
        (other / name).write_text("another model's")
    monkeypatch.setenv("DISCRE_ENCODER", str(other))
    with pytest.raises(OSError, match="another model's.* add it to DISCRE_ENCODER") as refusal:
        AutoModel.from_pretrained(pinned, local_files_only=True)
    assert "delete" not in str(refusal.value).lower()

    shutil.copytree(trained[1], tmp_path / "encoders/b")
    for folders in (f"{other}{os.pathsep}{trained[1]}", other.parent):
        monkeypatch.setenv("DISCRE_ENCODER", str(folders))
        assert is_as_trained(pinned, trained) and not downloads(hub)
    monkeypatch.setenv("DISCRE_ENCODER", str(other))
    assert is_as_trained(pinned, trained) and downloads(hub)
    monkeypatch.setenv("DISCRE_ENCODER", str(tmp_path / "absent"))
    with pytest.raises(OSError, match="which is not a folder"):
        load_parser(pinned)


@pytest.mark.parametrize("name", ["accurate", "multilingual"])
def test_a_bundled_adapter_asks_for_one_commit(name, tmp_path, monkeypatch):
    monkeypatch.delenv("DISCRE_ENCODER", raising=False)
    monkeypatch.setattr(adapter_linker, "hf_hub_download", download := mock.Mock(side_effect=OSError))
    with pytest.raises(OSError):
        AutoModel.from_pretrained(checkpoint_path(name), cache_dir=tmp_path)
    assert len(download.call_args.kwargs["revision"]) == 40


REMOTE = """
import json, sys
sys.modules["modeling_discre"] = None  # any import of the package fails
from transformers import pipeline
print(json.dumps(pipeline(model=sys.argv[1], trust_remote_code=True)(sys.argv[2:])))
"""


def test_a_saved_model_needs_neither_encoder_nor_package(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("DISCRE_ENCODER", str(trained[1]))
    parser = load_parser(trained[0])
    parser.save_pretrained(tmp_path / "saved")
    monkeypatch.delenv("DISCRE_ENCODER")
    assert load_parser(tmp_path / "saved")(TEXTS) == parser(TEXTS)
    assert "/" not in (tmp_path / "saved" / "config.json").read_text()
    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = [sys.executable, "-c", REMOTE, str(tmp_path / "saved"), *TEXTS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == parser(TEXTS)
