"""The compiled radial basis function network, shared by training and prediction.

A network is one float32 vector: for each unit its centre, width and weight, and last the bias.
Data comes from `in_blocks`. Every inner loop runs over rows, so that it vectorises.
"""

import numpy as np
from numpy import float32

from ombros.compiling import kernel


@kernel
def fast_decay(x: float32) -> float32:
    """``exp(-x)`` for x >= 0, as the 16th power of a Taylor series. The error is under 2e-6."""
    step = min(x, float32(16)) * float32(-1 / 16)
    value = float32(1 / 24) + step * float32(1 / 120)
    value = float32(1 / 2) + step * (float32(1 / 6) + step * value)
    value = float32(1) + step * (float32(1) + step * value)
    value *= value
    value *= value
    value *= value
    return value * value


@kernel
def _distances(weights: np.ndarray, at: int, inputs: np.ndarray, total: np.ndarray) -> None:
    """Squared distances to one centre. Four inputs a pass spare loads and stores."""
    count, rows = inputs.shape
    for i in range(rows):
        total[i] = 0
    for a in range(0, count - 3, 4):
        ca, cb = weights[at + a], weights[at + a + 1]
        cc, cd = weights[at + a + 2], weights[at + a + 3]
        xa, xb, xc, xd = inputs[a], inputs[a + 1], inputs[a + 2], inputs[a + 3]
        for i in range(rows):
            da, db, dc, dd = xa[i] - ca, xb[i] - cb, xc[i] - cc, xd[i] - cd
            total[i] += da * da + db * db + dc * dc + dd * dd
    for a in range(count - count % 4, count):
        ca, xa = weights[at + a], inputs[a]
        for i in range(rows):
            total[i] += (xa[i] - ca) * (xa[i] - ca)


@kernel
def _forward(weights: np.ndarray, block: np.ndarray, work: np.ndarray, out: np.ndarray) -> None:
    count, rows = block.shape
    bias = weights[len(weights) - 1]
    for i in range(rows):
        out[i] = bias
    for at in range(0, len(weights) - 1, count + 2):
        _distances(weights, at, block, work)
        width, weight = weights[at + count], weights[at + count + 1]
        sharpness = float32(0.5) / (width * width)
        for i in range(rows):
            out[i] += weight * fast_decay(sharpness * work[i])


@kernel
def predict(weights: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """One network's output for every row, padding included."""
    work = np.empty(blocks.shape[2], float32)
    out = np.empty((len(blocks), blocks.shape[2]), float32)
    for block in range(len(blocks)):
        _forward(weights, blocks[block], work, out[block])
    return out.reshape(-1)


@kernel
def squared_errors(population: np.ndarray, blocks: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The sum of squared errors of every network in a population."""
    work, out = np.empty(blocks.shape[2], float32), np.empty(blocks.shape[2], float32)
    totals = np.zeros(len(population))
    for block in range(len(blocks)):
        inputs, target, real = blocks[block], targets[block, 0], targets[block, 1]
        for member in range(len(population)):
            _forward(population[member], inputs, work, out)
            total = float32(0)
            for i in range(len(out)):
                error = (out[i] - target[i]) * real[i]
                total += error * error
            totals[member] += total
    return totals
