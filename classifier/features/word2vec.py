"""Word2Vec (Mikolov et al., 2013): skip-gram and CBoW with negative sampling.

The text is cut into blocks of neighbouring words that share their negative samples (Ji et al., 2016). All the
pairs of a block are then one matrix product, which makes this fast enough without compiled code.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.functional import embedding, pad, softplus

from classifier.progress import Step

WINDOW = 10  # words on each side
NEGATIVES = 5  # for each true pair
SUBSAMPLING = 3e-4  # words more frequent than this are often skipped
NEVER_SKIPPED = 50  # occurrences, or a small corpus would lose nearly all its words
BLOCK, SHARED_NEGATIVES, BLOCKS_PER_BATCH = 32, 64, 128
FEWEST_BATCHES = 32  # in an epoch, so that a small corpus gets enough steps
SKIPGRAM_RATE, CBOW_RATE, MAX_GRADIENT = 0.06, 0.02, 25.0
NO_SENTENCE = -1  # marks the padding


def word2vec(
    sentences: Sequence[list[int]], step: Step, *, skipgram: bool, width: int, epochs: int, seed: int
) -> Tensor:
    """(words, width) vectors, for sentences of word numbers that count up from 0."""
    random = torch.Generator().manual_seed(seed)
    counts = torch.tensor([word for sentence in sentences for word in sentence]).bincount().float()
    noise = (counts**0.75).cumsum(0)
    inputs = _Table((torch.rand(len(counts), width, generator=random) * 2 - 1) / width)
    outputs = _Table(torch.zeros(len(counts), width))
    loss, rate = (_skipgram_loss, SKIPGRAM_RATE) if skipgram else (_cbow_loss, CBOW_RATE)

    for done, words, closeness in _batches(sentences, counts, epochs, random):
        draws = torch.rand(len(words), SHARED_NEGATIVES, generator=random) * noise[-1]
        targets = torch.cat([words[:, WINDOW:-WINDOW], torch.searchsorted(noise, draws)], dim=1)
        centres, negatives = outputs.look_up(targets).split([BLOCK, SHARED_NEGATIVES], dim=1)
        loss(inputs.look_up(words), centres, negatives, closeness).backward()
        for table in (inputs, outputs):
            table.descend(rate * (1 - done))
        step(done)
    return inputs.vectors


def _batches(
    sentences: Sequence[list[int]], counts: Tensor, epochs: int, random: torch.Generator
) -> Iterator[tuple[float, Tensor, Tensor]]:
    """The share of training done, blocks of words with a window's margin on both sides, and how much each word
    counts as context of each centre: (blocks, BLOCK + 2 WINDOW) and (blocks, BLOCK, BLOCK + 2 WINDOW).
    """
    words = torch.tensor([word for sentence in sentences for word in sentence])
    owners = torch.repeat_interleave(torch.tensor([len(sentence) for sentence in sentences]))
    ratio = max(SUBSAMPLING * len(words), NEVER_SKIPPED) / counts
    keep_chance = (ratio.sqrt() + ratio)[words]
    # Word2Vec draws each window's size at random. These are the chances that a word at that distance is inside.
    distance = (torch.arange(BLOCK + 2 * WINDOW) - WINDOW - torch.arange(BLOCK)[:, None]).abs()
    inside = ((WINDOW + 1 - distance) / WINDOW).clamp(min=0) * (distance > 0)

    for epoch in range(epochs):
        kept = torch.rand(len(words), generator=random) < keep_chance
        word_blocks, owner_blocks = _blocks(words[kept], 0), _blocks(owners[kept], NO_SENTENCE)
        order = torch.randperm(len(word_blocks), generator=random)
        batches = order.chunk(max(len(order) // BLOCKS_PER_BATCH, FEWEST_BATCHES))
        for number, batch in enumerate(batches):
            around = owner_blocks[batch]
            centre = around[:, WINDOW:-WINDOW, None]
            same_sentence = (centre == around[:, None]) & (centre != NO_SENTENCE)
            yield (epoch + number / len(batches)) / epochs, word_blocks[batch], inside * same_sentence


def _blocks(values: Tensor, padding: int) -> Tensor:
    return pad(values, (WINDOW, WINDOW + BLOCK), value=padding).unfold(0, BLOCK + 2 * WINDOW, BLOCK)


def _skipgram_loss(contexts: Tensor, centres: Tensor, negatives: Tensor, closeness: Tensor) -> Tensor:
    """Each context word by itself predicts the centre."""
    true = softplus(-centres @ contexts.mT) * closeness
    false = softplus(negatives @ contexts.mT).mean(dim=1) * closeness.sum(dim=1)
    return true.sum() + NEGATIVES * false.sum()


def _cbow_loss(contexts: Tensor, centres: Tensor, negatives: Tensor, closeness: Tensor) -> Tensor:
    """The mean of the context words predicts the centre."""
    sizes = closeness.sum(dim=2)
    means = closeness @ contexts / sizes.clamp(min=1e-6)[..., None]
    losses = softplus(-(means * centres).sum(dim=2)) + NEGATIVES * softplus(means @ negatives.mT).mean(dim=2)
    # Word2Vec gives each context word the mean's whole gradient, not a share of it.
    return (losses * sizes).sum()


class _Table:
    """Vectors trained by gradient descent on the rows in use."""

    def __init__(self, vectors: Tensor) -> None:
        self.vectors = vectors

    def look_up(self, words: Tensor) -> Tensor:
        self.in_use, positions = words.unique(return_inverse=True)
        self.rows = self.vectors[self.in_use].requires_grad_()
        return embedding(positions, self.rows)

    def descend(self, rate: float) -> None:
        assert self.rows.grad is not None
        # Clipped, or frequent words would diverge: their gradients add up within a batch.
        gradient = self.rows.grad.renorm(p=2, dim=0, maxnorm=MAX_GRADIENT)
        self.vectors.index_add_(0, self.in_use, gradient, alpha=-rate)
