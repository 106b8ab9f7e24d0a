"""Files and tables in, one validated Dataset on (station, time) out."""
