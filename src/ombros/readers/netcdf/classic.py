"""The length that a classic NetCDF file must have. Past a file's end, the library reads zeros."""

import math
from dataclasses import dataclass
from io import SEEK_CUR, BufferedIOBase

_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 4, 6: 8, 7: 1, 8: 2, 9: 4, 10: 8, 11: 8}


def declared_length(stream: BufferedIOBase) -> int:
    """Where the last value ends, by the header of a CDF-1, CDF-2 or CDF-5 file.

    Fixed variables come first. Then each record holds one step of every variable that lies along
    the unlimited dimension, whose length the header gives as 0.
    """
    version = stream.read(4)[3]
    header = _Header(stream, count_bytes=8 if version == 5 else 4)
    records = header.count()
    lengths = []
    for _ in header.entries():
        header.skip_name()
        lengths.append(header.count())
    header.skip_attributes()
    ends, record_sizes, first_record_ends = [], [], []
    for _ in header.entries():
        header.skip_name()
        shape = [lengths[header.count()] for _ in range(header.count())]
        header.skip_attributes()
        size = _TYPE_BYTES[header.integer(4)] * math.prod(length for length in shape if length)
        header.count()  # The size again, but wrong for a large variable.
        end = header.integer(4 if version == 1 else 8) + size
        if 0 in shape:
            record_sizes.append(size)
            first_record_ends.append(end)
        else:
            ends.append(end)
    if records and record_sizes:
        stride = record_sizes[0] if len(record_sizes) == 1 else sum(map(_padded, record_sizes))
        ends.append(max(first_record_ends) + (records - 1) * stride)
    return max(ends, default=0)


@dataclass
class _Header:
    stream: BufferedIOBase
    count_bytes: int

    def integer(self, size: int) -> int:
        if len(raw := self.stream.read(size)) < size:
            raise EOFError
        return int.from_bytes(raw, "big")

    def count(self) -> int:
        return self.integer(self.count_bytes)

    def entries(self) -> range:
        self.integer(4)  # The kind of list.
        return range(self.count())

    def skip_name(self) -> None:
        self.stream.seek(_padded(self.count()), SEEK_CUR)

    def skip_attributes(self) -> None:
        for _ in self.entries():
            self.skip_name()
            each = _TYPE_BYTES[self.integer(4)]
            self.stream.seek(_padded(each * self.count()), SEEK_CUR)


def _padded(size: int) -> int:
    return 4 * math.ceil(size / 4)
