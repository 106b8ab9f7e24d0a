"""From gauges to surfaces and areas."""

from ombros.maps.surface import Mesh, idw, leave_one_out_error

__all__ = ["Mesh", "idw", "leave_one_out_error"]
