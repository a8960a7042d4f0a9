"""A few dozen texts on three subjects, which any working method can tell apart."""

import random

from classifier.data import Example

SUBJECTS = {
    "health": ["remédio", "hospital", "cirurgia", "médico", "consulta"],
    "school": ["escola", "professor", "matrícula", "merenda", "creche"],
    "river": ["poluição", "esgoto", "peixes", "desmatamento", "queimada"],
}
FILLER = ["falta", "porque", "desde", "ontem", "bairro", "muito", "problema", "ninguém", "resolve", "aqui"]


def examples(each: int = 30, seed: int = 0, labels=tuple(SUBJECTS)) -> list[Example]:
    draw = random.Random(seed)
    rows = []
    for label in labels:
        for _ in range(each):
            words = draw.sample(SUBJECTS[label], 3) + draw.sample(FILLER, draw.randint(2, 7))
            draw.shuffle(words)
            rows.append(Example(" ".join(words), label))
    return rows


def accuracy(model, member=None) -> float:
    unseen = examples(10, seed=1, labels=[label for label in SUBJECTS if label in model.labels])
    predictions = model.predict([example.text for example in unseen], member=member)
    hits = [p.suggestions[0].label == e.label for p, e in zip(predictions, unseen, strict=True)]
    return sum(hits) / len(hits)


def tiny_bert(folder):
    """A tiny BERT with random weights, saved as the hub's models are."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel

    words = ["[UNK]", "[CLS]", "[SEP]", *FILLER, *(w for ws in SUBJECTS.values() for w in ws)]
    tokenizer = Tokenizer(models.WordPiece({word: number for number, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    bert = BertModel(BertConfig(vocab_size=len(words), initializer_range=0.1, **sizes))
    bert.embeddings.word_embeddings.weight.data *= 4  # so that a word says more than its position does
    bert.save_pretrained(folder)
    return folder
