"""The stored form of a trained model: a folder with its tensors and a record of their making."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from tocsin.errors import TocsinError
from tocsin.schemas.base import Format, explain

SHIPPED = Path(__file__).parent / "weights"


class Record(BaseModel):
    format: Format = 1
    task: str
    base_model: str
    labels: list[str] = []
    passages: bool = False  # a tagger that reads several sentences at once
    data: list[str]
    command: str
    validation: dict[str, float] = {}


@dataclass(frozen=True)
class Checkpoint:
    record: Record
    tensors: dict[str, torch.Tensor]

    @classmethod
    def load(cls, task: str, folder: Path | None = None) -> Self:
        """Read the model for `task` from `folder`, or else the one that ships."""
        folder = folder or SHIPPED / task
        try:
            record = Record.model_validate_json((folder / "record.json").read_bytes())
            tensors = load_file(folder / "weights.safetensors")
        except ValidationError as error:
            raise TocsinError(f"cannot use {folder / 'record.json'}: {explain(error)}") from None
        except (OSError, SafetensorError) as error:
            raise TocsinError(
                f"{folder} does not hold a model from `tocsin train {task}`: {error}"
            ) from error
        if record.task != task:
            raise TocsinError(f"{folder} holds a model for {record.task}, not for {task}")
        return cls(record, {name: tensor.float() for name, tensor in tensors.items()})

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        halved = {name: t.detach().cpu().half().contiguous() for name, t in self.tensors.items()}
        save_file(halved, folder / "weights.safetensors")
        record = self.record.model_dump_json(indent=2) + "\n"
        (folder / "record.json").write_text(record, encoding="utf-8")
