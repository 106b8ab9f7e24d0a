import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from ombros.archive import seal

NAMES = ["issue.json", "outlook.nc", "forecast.csv"]


@given(
    contents=st.lists(st.binary(min_size=1), min_size=3, max_size=3),
    name=st.sampled_from([*NAMES, seal.SEAL]),
    position=st.integers(0, 1000),
    bit=st.integers(0, 7),
)
def test_any_one_bit_breaks_the_seal_until_it_is_put_back(contents, name, position, bit):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file, content in zip(NAMES, contents, strict=True):
            (folder / file).write_bytes(content)
        seal.write(folder)
        sealed = (folder / name).read_bytes()
        changed = bytearray(sealed)
        changed[position % len(changed)] ^= 1 << bit
        (folder / name).write_bytes(changed)
        assert seal.breach(folder)
        assert name == seal.SEAL or seal.breach(folder) == f"{name} has changed"
        (folder / name).write_bytes(sealed)
        assert seal.breach(folder) is None
