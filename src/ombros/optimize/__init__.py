"""Population optimisers behind one function, `minimize`."""

from ombros.optimize.bat import Bat
from ombros.optimize.driver import OPTIMIZERS, Minimum, make_optimizer, minimize
from ombros.optimize.flow_regime import FlowRegime
from ombros.optimize.henry_gas import HenryGas
from ombros.optimize.particle_swarm import ParticleSwarm
from ombros.optimize.random_search import RandomSearch
from ombros.optimize.search import Box, Optimizer
from ombros.optimize.tuning import TAGUCHI_FACTORS, Tuned, grid_search, signal_to_noise, taguchi

__all__ = [
    "OPTIMIZERS",
    "TAGUCHI_FACTORS",
    "Bat",
    "Box",
    "FlowRegime",
    "HenryGas",
    "Minimum",
    "Optimizer",
    "ParticleSwarm",
    "RandomSearch",
    "Tuned",
    "grid_search",
    "make_optimizer",
    "minimize",
    "signal_to_noise",
    "taguchi",
]
