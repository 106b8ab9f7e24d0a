"""Training speed on one core, beside evosax, pyswarms, mealpy and plain NumPy.

    python benchmarks/speed.py JOB.csv [--mealpy PYTHON]

JOB.csv has five inputs and a target. mealpy pins NumPy 1, so it needs an environment of its own.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numba
import numpy as np
import peers
from threadpoolctl import threadpool_limits

from ombros.models import MLP, RBF, mlp_kernel, rbf_kernel
from ombros.models.hybrid import in_blocks, target_blocks
from ombros.optimize import minimize

JOB = {"population": peers.POPULATION, "iterations": peers.ITERATIONS, "bound": 1.0}
# Multiply-adds, multiplications and divisions for one row of a 5-4-1 network: 20 and 4 in the
# layers, 9 in each tanh, and 3 for the error.
ARITHMETIC_PER_ROW = 20 + 4 + 4 * 9 + 3
FAST = {"fastmath": True, "error_model": "numpy"}


def ours(family, X, y, runs=21, **options):
    def train(seed):
        model = family(**JOB | options, random_state=seed).fit(X, y)
        return model.n_evaluations_, np.sqrt(np.mean((model.predict(X) - y) ** 2))

    return peers.rate(train, runs)


def in_numpy(objective, bounds):
    def train(seed):
        best = minimize(
            objective, bounds, population=peers.POPULATION, iterations=peers.ITERATIONS, seed=seed
        )
        return best.nfev, best.fun

    return peers.rate(train, 3)


def numpy_rbf(population, X, y):
    units = population[:, :-1].reshape(len(population), 4, -1)
    centres, widths, weights = units[..., :-2], units[..., -2:-1], units[..., -1]
    distances = (X**2).sum(axis=1) - 2 * centres @ X.T + (centres**2).sum(axis=-1, keepdims=True)
    output = (weights[:, None] @ np.exp(distances / (-2 * widths**2)))[:, 0] + population[:, -1:]
    return np.sqrt(((output - y) ** 2).mean(axis=1))


def peer(python, name, job):
    with tempfile.TemporaryDirectory() as scratch:  # pyswarms writes a log where it runs.
        command = [python, Path(peers.__file__).absolute(), name, job.absolute()]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        printed = subprocess.run(
            command, cwd=scratch, env=environment, stdout=subprocess.PIPE, text=True, check=True
        )
    return tuple(map(float, printed.stdout.split()[-2:]))


@numba.njit(**FAST)
def multiply_adds(values, repeats):
    """As many independent multiply-adds as the processor can be given: 32 per value and repeat."""
    for _ in range(repeats):
        for i in range(len(values)):
            x = a = b = c = d = values[i]
            for _ in range(8):
                a, b = a * x + np.float32(0.1), b * x + np.float32(0.2)
                c, d = c * x + np.float32(0.3), d * x + np.float32(0.4)
            values[i] = (a + b + c + d) * np.float32(0.1)


def per_second(call, work):
    call()
    timings = []
    for _ in range(30):
        start = time.perf_counter()
        call()
        timings.append(time.perf_counter() - start)
    return work / min(timings)


def kernels(X, y):
    population = np.random.default_rng(0).uniform(0.1, 1, (2000, 29)).astype(np.float32)
    data = in_blocks(X), target_blocks(y)
    alone = per_second(lambda: mlp_kernel.squared_errors(population, np.array([4]), *data), 2000)
    peak = per_second(lambda: multiply_adds(np.full(1024, 0.5, np.float32), 2000), 1024 * 2000 * 32)
    share = alone * len(y) * ARITHMETIC_PER_ROW / peak
    print(
        f"\nMLP kernel alone: {alone:,.0f} a second, {share:.0%} of {peak / 1e9:.0f} billion multiply-adds a second"
    )
    for module, arguments in (
        (mlp_kernel, (population, np.array([4]), *data)),
        (rbf_kernel, (population, *data)),
    ):
        uncached = numba.njit(**FAST)(
            module.squared_errors.py_func
        )  # Cached code cannot be inspected.
        uncached(*arguments)
        code = uncached.inspect_llvm(uncached.signatures[0])
        lanes = [int(n) for n in re.findall(r"= f(?:mul|div) fast <(\d+) x float>", code)]
        print(
            f"{module.__name__}: {len(lanes)} vector multiplications and divisions, up to {max(lanes, default=1)} wide"
        )


def growth():
    print("\nPSO evaluations per CPU-second as the job grows")
    rng = np.random.default_rng(0)
    for rows, inputs, population, hidden in (
        (400, 5, 100, (4,)),
        (100, 5, 100, (4,)),
        (4000, 5, 100, (4,)),
        (400, 20, 100, (4,)),
        (400, 5, 20, (4,)),
        (400, 5, 400, (4,)),
        (400, 5, 100, (4, 4)),
    ):
        speed, _ = ours(
            MLP,
            rng.normal(size=(rows, inputs)),
            rng.normal(size=rows),
            5,
            population=population,
            hidden=hidden,
        )
        print(f"{rows:5} rows {inputs:3} inputs {population:4} members {hidden!s:7}{speed:12,.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument("--mealpy", help="a Python that has mealpy")
    given = parser.parse_args()
    table = np.loadtxt(given.job, delimiter=",", skiprows=1)
    X, y = table[:, :5], table[:, 5]
    results = {"evosax pso": peer(sys.executable, "evosax", given.job)}
    results |= {
        f"MLP {name}": ours(MLP, X, y, optimizer=name)
        for name in ("pso", "bat", "hgso", "fra", "random")
    }
    results["pyswarms pso"] = peer(sys.executable, "pyswarms", given.job)
    if given.mealpy:
        results["mealpy pso"] = peer(given.mealpy, "mealpy", given.job)
    results["MLP in float64 NumPy"] = in_numpy(partial(peers.rmse, X=X, y=y), [(-1, 1)] * 29)
    results["RBF pso"] = ours(RBF, X, y, scale=False)
    results["RBF in float64 NumPy"] = in_numpy(
        partial(numpy_rbf, X=X, y=y), [*[(-1, 1)] * 5, (0.1, 3), (-1, 1)] * 4 + [(-1, 1)]
    )
    print(f"{'':22}{'per CPU-second':>15}{'x evosax':>10}{'RMSE':>8}")
    for name, (speed, error) in results.items():
        print(f"{name:22}{speed:15,.0f}{speed / results['evosax pso'][0]:10.2f}{error:8.3f}")
    for family in ("MLP", "RBF"):
        print(
            f"{family}: {results[f'{family} pso'][0] / results[f'{family} in float64 NumPy'][0]:.1f} times NumPy"
        )
    kernels(X, y)
    growth()


if __name__ == "__main__":
    peers.one_core()
    with threadpool_limits(1):
        main()
