"""The compiled forward pass of the multilayer perceptron, shared by training and prediction.

A network is one float32 vector: layer by layer and neuron by neuron, the weights and then the bias.
Data comes from `in_blocks`. Every inner loop runs over rows, so that it vectorises.
"""

import numpy as np
from numpy import float32

from ombros.compiling import kernel


@kernel
def fast_tanh(x: float32) -> float32:
    """Lambert's continued fraction for tanh, cut at seven terms. The error is under 1e-4."""
    x = min(max(x, float32(-4.97)), float32(4.97))
    square = x * x
    top = ((square + float32(378)) * square + float32(17325)) * square + float32(135135)
    bottom = ((float32(28) * square + float32(3150)) * square + float32(62370)) * square
    return x * top / (bottom + float32(135135))


@kernel
def _weigh(weights: np.ndarray, at: int, inputs: np.ndarray, count: int, total: np.ndarray) -> None:
    """One neuron's bias plus weighted inputs. Five inputs a pass spare loads and stores."""
    rows = inputs.shape[1]
    bias = weights[at + count]
    last = count - 1
    for a in range(0, count, 5):
        # Past the last input, read it again with a weight of zero.
        b, c, d, e = min(a + 1, last), min(a + 2, last), min(a + 3, last), min(a + 4, last)
        wa = weights[at + a]
        wb = weights[at + b] if a + 1 < count else float32(0)
        wc = weights[at + c] if a + 2 < count else float32(0)
        wd = weights[at + d] if a + 3 < count else float32(0)
        we = weights[at + e] if a + 4 < count else float32(0)
        xa, xb, xc, xd, xe = inputs[a], inputs[b], inputs[c], inputs[d], inputs[e]
        if a == 0:
            for i in range(rows):
                total[i] = bias + wa * xa[i] + wb * xb[i] + wc * xc[i] + wd * xd[i] + we * xe[i]
        else:
            for i in range(rows):
                total[i] += wa * xa[i] + wb * xb[i] + wc * xc[i] + wd * xd[i] + we * xe[i]


@kernel
def _forward(
    weights: np.ndarray, hidden: np.ndarray, block: np.ndarray, work: np.ndarray, out: np.ndarray
) -> None:
    inputs, count, at = block, len(block), 0
    for layer in range(len(hidden)):
        active = work[layer]
        for neuron in range(hidden[layer]):
            _weigh(weights, at, inputs, count, active[neuron])
            at += count + 1
        flat = active.reshape(-1)
        for i in range(hidden[layer] * block.shape[1]):
            flat[i] = fast_tanh(flat[i])
        inputs, count = active, hidden[layer]
    _weigh(weights, at, inputs, count, out)


@kernel
def predict(weights: np.ndarray, hidden: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """One network's output for every row, padding included."""
    work = np.empty((len(hidden), hidden.max(), blocks.shape[2]), float32)
    out = np.empty((len(blocks), blocks.shape[2]), float32)
    for block in range(len(blocks)):
        _forward(weights, hidden, blocks[block], work, out[block])
    return out.reshape(-1)


@kernel
def squared_errors(
    population: np.ndarray, hidden: np.ndarray, blocks: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """The sum of squared errors of every network in a population."""
    work = np.empty((len(hidden), hidden.max(), blocks.shape[2]), float32)
    out = np.empty(blocks.shape[2], float32)
    totals = np.zeros(len(population))
    for block in range(len(blocks)):
        inputs, target, real = blocks[block], targets[block, 0], targets[block, 1]
        for member in range(len(population)):
            _forward(population[member], hidden, inputs, work, out)
            total = float32(0)
            for i in range(len(out)):
                error = (out[i] - target[i]) * real[i]
                total += error * error
            totals[member] += total
    return totals
