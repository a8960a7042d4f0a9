"""The flat files that make up a converted encoder, in its own folder or in a model's."""

GRAPH, PIECES, TOKENIZER = FILES = ("encoder.onnx", "encoder-pieces.safetensors", "encoder-tokenizer.json")
SOURCE_FILES = ("config.json", "model.safetensors", "tokenizer.json")
POOLING = "1_Pooling/config.json"  # of a sentence-transformers checkpoint
