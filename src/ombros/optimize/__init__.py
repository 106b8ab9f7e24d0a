"""Population optimisers behind one function, `minimize`."""

from ombros.optimize.bat import Bat
from ombros.optimize.driver import OPTIMIZERS, Minimum, make_optimizer, minimize
from ombros.optimize.flow_regime import FlowRegime
from ombros.optimize.henry_gas import HenryGas
from ombros.optimize.particle_swarm import ParticleSwarm
from ombros.optimize.random_search import RandomSearch
from ombros.optimize.search import Box, Optimizer

__all__ = [
    "OPTIMIZERS",
    "Bat",
    "Box",
    "FlowRegime",
    "HenryGas",
    "Minimum",
    "Optimizer",
    "ParticleSwarm",
    "RandomSearch",
    "make_optimizer",
    "minimize",
]
