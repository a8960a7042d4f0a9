"""Converting a pretrained BERT or RoBERTa checkpoint into an int8 ONNX graph.

The graph reads one text at a time, so it needs no padding, and a text's vector never depends on its neighbours in
a batch. Its input is the pieces' embeddings, so that their table can be pruned and stored apart.
"""

import json
import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import save_file
from transformers import AutoModel

from classifier.encoder.files import GRAPH, PIECES, POOLING, SOURCE_FILES, TOKENIZER
from classifier.errors import ClassifierError

# Where each architecture's first position embedding is.
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}
SPECIAL_PIECES = 5  # the first of a SentencePiece vocabulary, whose ids must not change
# Letters of other languages than ours: extended Latin, then Greek to Khmer, kana and Hangul.
OTHER_SCRIPTS = re.compile("[\u0100-\u02af\u0370-\u1fff\u3040-\u30ff\uac00-\ud7af]")


def convert(source: Path, folder: Path) -> None:
    if missing := [name for name in SOURCE_FILES if not (source / name).is_file()]:
        raise ClassifierError(f"The encoder in {source} lacks {', '.join(missing)}.")
    kind = json.loads((source / "config.json").read_bytes()).get("model_type")
    if kind not in FIRST_POSITION:
        raise ClassifierError(f"The encoder must be a {' or '.join(FIRST_POSITION)} model.")
    model = AutoModel.from_pretrained(source, dtype=torch.float32, attn_implementation="eager")

    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    table = model.get_input_embeddings().weight.detach().numpy()[_prune(tokenizer)]
    scales = np.abs(table).max(axis=1).clip(min=1e-8) / 127
    arrays = {"table": np.rint(table / scales[:, None]).astype(np.int8), "scales": scales}
    save_file(arrays | {"pools_first_piece": np.array([pools_first_piece(source)])}, folder / PIECES)
    (folder / TOKENIZER).write_text(json.dumps(tokenizer, ensure_ascii=False), encoding="utf-8")

    example = torch.zeros(1, 8, table.shape[1]), torch.arange(8)[None]
    length = {1: torch.export.Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # or it warns that torchvision is missing
    exported = torch.onnx.export(
        _Layers(model, FIRST_POSITION[kind]).eval(), example, dynamic_shapes=(length, length), verbose=False
    )
    assert exported is not None
    # Seven bits (reduce_range): on processors without VNNI, products of eight-bit weights overflow.
    quantize_dynamic(exported.model_proto, folder / GRAPH, ["MatMul"], per_channel=True, reduce_range=True)


def pools_first_piece(source: Path) -> bool:
    """Whether the checkpoint was trained to put a text's meaning there, and not in the mean of its pieces."""
    path = source / POOLING
    return path.is_file() and json.loads(path.read_bytes()).get("pooling_mode_cls_token", False)


class _Layers(torch.nn.Module):
    def __init__(self, model: Any, first_position: int) -> None:
        super().__init__()
        self.model, self.first_position = model, first_position

    def forward(self, pieces: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
        """Embeddings (1, pieces, width) in, contextual vectors of the same shape out."""
        return self.model(inputs_embeds=pieces, position_ids=positions + self.first_position)[0]


def _prune(tokenizer: dict[str, Any]) -> list[int] | slice:
    """Drop the pieces that lower-case Latin or Chinese text cannot have, and return the ids that stay.

    A multilingual SentencePiece vocabulary would otherwise take a third of a worker's memory.
    """
    if tokenizer["model"]["type"] != "Unigram":
        return slice(None)
    vocabulary = tokenizer["model"]["vocab"]
    kept = [
        number
        for number, (piece, _) in enumerate(vocabulary)
        if number < SPECIAL_PIECES or (piece == piece.lower() and not OTHER_SCRIPTS.search(piece))
    ]
    tokenizer["model"]["vocab"] = [vocabulary[number] for number in kept]
    tokenizer["added_tokens"] = [token for token in tokenizer["added_tokens"] if token["id"] < SPECIAL_PIECES]
    return kept
