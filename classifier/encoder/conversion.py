"""Converting a pretrained BERT or RoBERTa checkpoint into an int8 ONNX graph.

The graph is written straight from the weights, for ONNX Runtime. That takes seconds, needs
no tracing, and runs none of the checkpoint's code. It reads one text at a time, so it needs no padding, and a
text's vector never depends on its neighbours in a batch.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from safetensors.torch import load_file

from classifier.encoder.files import GRAPH, PIECES, SOURCE_FILES, TOKENIZER
from classifier.errors import ClassifierError

# Where each architecture's first position embedding is.
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}
SPECIAL_PIECES = 5  # the first of a SentencePiece vocabulary, whose ids must not change
# Letters of other languages than ours: extended Latin, then Greek to Khmer, kana and Hangul.
OTHER_SCRIPTS = re.compile("[\u0100-\u02af\u0370-\u1fff\u3040-\u30ff\uac00-\ud7af]")


def convert(source: Path, folder: Path) -> None:
    if missing := [name for name in SOURCE_FILES if not (source / name).is_file()]:
        raise ClassifierError(f"The encoder in {source} lacks {', '.join(missing)}.")
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") not in FIRST_POSITION or config.get("hidden_act") != "gelu":
        raise ClassifierError(f"The encoder must be a {' or '.join(FIRST_POSITION)} model with GELU activations.")
    weights = {
        name.removeprefix("bert.")
        .removeprefix("roberta.")
        .replace(".gamma", ".weight")
        .replace(".beta", ".bias"): tensor.float().numpy()
        for name, tensor in load_file(source / "model.safetensors").items()
    }
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    table, scales = _quantise(weights["embeddings.word_embeddings.weight"][_prune(tokenizer)], largest=127)
    save_file({"table": table, "scales": scales}, folder / PIECES)
    onnx.save(_Graph(weights, config).build(), folder / GRAPH)
    (folder / TOKENIZER).write_text(json.dumps(tokenizer, ensure_ascii=False), encoding="utf-8")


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


def _quantise(matrix: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Symmetric integers, with a scale for each row."""
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-8) / largest
    table = np.empty(matrix.shape, np.int8)
    for start in range(0, len(matrix), 10_000):
        rows = slice(start, start + 10_000)
        table[rows] = np.rint(matrix[rows] / scales[rows, None])
    return table, scales.astype(np.float32)


class _Graph:
    """Piece embeddings (1, pieces, width) in, contextual vectors of the same shape out."""

    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def build(self) -> onnx.ModelProto:
        places = self.weights["embeddings.position_embeddings.weight"][FIRST_POSITION[self.config["model_type"]] :]
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        positions = self.add("Gather", [self.constant(places), "positions"])
        state = self.normalised_sum("pieces", positions, "embeddings.LayerNorm")
        for layer in range(self.config["num_hidden_layers"]):
            state = self.layer(state, f"encoder.layer.{layer}")
        shape: list[int | str] = [1, "pieces", self.config["hidden_size"]]
        inputs = [
            helper.make_tensor_value_info("pieces", TensorProto.FLOAT, shape),
            helper.make_tensor_value_info("positions", TensorProto.INT64, shape[:2]),
        ]
        outputs = [helper.make_tensor_value_info(state, TensorProto.FLOAT, shape)]
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def layer(self, state: str, name: str) -> str:
        attended = self.attention(state, f"{name}.attention.self")
        attended = self.dense(attended, f"{name}.attention.output.dense")
        state = self.normalised_sum(attended, state, f"{name}.attention.output.LayerNorm")
        hidden = self.add("Gelu", [self.dense(state, f"{name}.intermediate.dense")])
        return self.normalised_sum(self.dense(hidden, f"{name}.output.dense"), state, f"{name}.output.LayerNorm")

    def attention(self, state: str, name: str) -> str:
        width, heads = self.config["hidden_size"], self.config["num_attention_heads"]
        by_head = self.constant(np.array([-1, heads, width // heads]))
        query, key, value = (
            self.add(
                "Transpose", [self.add("Reshape", [self.dense(state, f"{name}.{part}"), by_head])], perm=order
            )
            for part, order in (("query", [1, 0, 2]), ("key", [1, 2, 0]), ("value", [1, 0, 2]))
        )
        weights = self.add("Softmax", [self.add("FusedMatMul", [query, key], alpha=(width // heads) ** -0.5)])
        attended = self.add("Transpose", [self.add("MatMul", [weights, value])], perm=[1, 0, 2])
        return self.add("Reshape", [attended, self.constant(np.array([1, -1, width]))])

    def dense(self, state: str, name: str) -> str:
        # Seven bits: on processors without VNNI, products of eight-bit weights overflow.
        table, scales = _quantise(self.weights[f"{name}.weight"], largest=63)
        bias = self.constant(self.weights[f"{name}.bias"])
        return self.add("DynamicQuantizeMatMul", [state, self.constant(table.T), self.constant(scales), "", bias])

    def normalised_sum(self, state: str, skip: str, name: str) -> str:
        parameters = [self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias")]
        return self.add(
            "LayerNormalization",
            [self.add("Add", [state, skip]), *parameters],
            epsilon=self.config["layer_norm_eps"],
        )

    def add(self, operator: str, inputs: list[str], **options: Any) -> str:
        output = f"value{len(self.nodes)}"
        domain = "com.microsoft" if operator in ("DynamicQuantizeMatMul", "FusedMatMul", "Gelu") else ""
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **options))
        return output

    def constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name
