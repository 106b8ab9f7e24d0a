"""Descriptions of a rainfall series: wet and dry spells, and the drought index."""

from ombros.climate.drought_index import spi
from ombros.climate.flow_index import ssi
from ombros.climate.markov import Chain, markov_chain, wet_months, yearly_chains

__all__ = ["Chain", "markov_chain", "spi", "ssi", "wet_months", "yearly_chains"]
