"""The fixed training job in other libraries. It imports nothing of ombros.

Each function returns ``train(seed)`` for a 5-4-1 tanh network. Run with JOB.csv, it times mealpy.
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


def rates(trainers, rounds):
    """Each trainer's median evaluations per CPU-second and median RMSE, after a warm-up.

    ``train(seed)`` gives evaluations and RMSE. They take turns, so a busy moment slows all alike.
    """
    found = {name: [] for name in trainers}
    for seed in range(rounds + 1):
        for name, train in trainers.items():
            start = time.process_time()
            evaluations, error = train(seed)
            found[name].append((evaluations / (time.process_time() - start), error))
    return {name: tuple(np.median(runs[1:], axis=0)) for name, runs in found.items()}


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

    return lambda seed: (POPULATION * (ITERATIONS + 1), float(search(jax.random.key(seed))))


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

    return train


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

    return train


def one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


if __name__ == "__main__":
    one_core()
    job = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
    print(*rates({"mealpy": mealpy(job[:, :5], job[:, 5])}, 3)["mealpy"])
