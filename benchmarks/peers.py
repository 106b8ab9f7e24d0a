"""The fixed training job in other libraries. It imports nothing of ombros.

    python benchmarks/peers.py NAME JOB.csv

prints the evaluations per CPU-second and the median training RMSE of a 5-4-1 tanh network.
"""

import os
import sys
import time

import numpy as np

POPULATION, ITERATIONS, WEIGHTS = 100, 200, 29


def rmse(population, X, y, xp=np):
    """The training error of each network, written for NumPy and JAX alike."""
    first = population[:, :24].reshape(-1, 4, 6)
    hidden = xp.tanh(first[:, :, :5] @ X.T + first[:, :, 5:])
    output = (population[:, None, 24:28] @ hidden)[:, 0] + population[:, 28:]
    return xp.sqrt(((output - y) ** 2).mean(axis=1))


def rate(train, runs):
    """``train(seed)`` gives evaluations and RMSE. The first call only warms up."""
    train(0)
    rates, errors = [], []
    for seed in range(runs):
        start = time.process_time()
        evaluations, error = train(seed)
        rates.append(evaluations / (time.process_time() - start))
        errors.append(error)
    return float(np.median(rates)), float(np.median(errors))


def evosax(X, y):
    import jax
    import jax.numpy as jnp
    from evosax.algorithms import PSO

    X, y = jnp.float32(X), jnp.float32(y)
    swarm = PSO(population_size=POPULATION, solution=jnp.zeros(WEIGHTS))
    params = swarm.default_params

    def step(state, key):
        asking, telling = jax.random.split(key)
        population, state = swarm.ask(asking, state, params)
        population = jnp.clip(population, -1, 1)
        return swarm.tell(telling, population, rmse(population, X, y, jnp), state, params)[0], None

    @jax.jit
    def search(key):
        keys = jax.random.split(key, ITERATIONS + 2)
        start = jax.random.uniform(keys[0], (POPULATION, WEIGHTS), minval=-1, maxval=1)
        state = swarm.init(keys[1], start, rmse(start, X, y, jnp), params)
        return jax.lax.scan(step, state, keys[2:])[0].best_fitness

    return rate(
        lambda seed: (POPULATION * (ITERATIONS + 1), float(search(jax.random.key(seed)))), 21
    )


def pyswarms(X, y):
    from pyswarms.single import GlobalBestPSO

    X, y = X.astype(np.float32), y.astype(np.float32)

    def train(seed):
        np.random.seed(seed)  # noqa: NPY002
        bounds = (-np.ones(WEIGHTS), np.ones(WEIGHTS))
        swarm = GlobalBestPSO(
            POPULATION,
            WEIGHTS,
            {"c1": 1.49618, "c2": 1.49618, "w": 0.7298},
            bounds,
            bh_strategy="nearest",
        )
        cost, _ = swarm.optimize(
            lambda p: rmse(p.astype(np.float32), X, y), ITERATIONS, verbose=False
        )
        return POPULATION * ITERATIONS, cost

    return rate(train, 7)


def mealpy(X, y):
    from mealpy import PSO, FloatVar

    problem = {
        "obj_func": lambda weights: rmse(weights[None], X, y)[0],
        "bounds": FloatVar(lb=[-1.0] * WEIGHTS, ub=[1.0] * WEIGHTS),
        "minmax": "min",
        "log_to": None,
    }

    def train(seed):
        best = PSO.OriginalPSO(epoch=ITERATIONS, pop_size=POPULATION).solve(problem, seed=seed)
        return POPULATION * (ITERATIONS + 1), best.target.fitness

    return rate(train, 3)


def one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


if __name__ == "__main__":
    one_core()
    job = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1)
    print(
        *{"evosax": evosax, "pyswarms": pyswarms, "mealpy": mealpy}[sys.argv[1]](
            job[:, :5], job[:, 5]
        )
    )
