"""Holds the checkpoints in series/ and the picture slice.png against the same problem solved by NumPy."""

from __future__ import annotations

import struct
import zlib
from pathlib import Path

import numpy as np


def mode(size: int, waves: tuple[int, int, int]) -> np.ndarray:
    points = np.arange(1, size + 1) / (size + 1)
    return np.einsum("i,j,k", *(np.sin(np.pi * count * points) for count in waves))


def step(u: np.ndarray) -> np.ndarray:
    walled = np.pad(u, 1)
    around = sum(np.roll(walled, shift, axis) for shift in (-1, 1) for axis in range(3))
    return u + (around[1:-1, 1:-1, 1:-1] - 6 * u) / 8


def read_png(path: str) -> np.ndarray:
    data, chunks = Path(path).read_bytes(), {}
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    at = 8
    while at < len(data):
        end = at + 8 + int.from_bytes(data[at : at + 4], "big")
        assert zlib.crc32(data[at + 4 : end]) == int.from_bytes(data[end : end + 4], "big")
        chunks[data[at + 4 : at + 8]] = data[at + 8 : end]
        at = end + 4
    assert list(chunks) == [b"IHDR", b"PLTE", b"IDAT", b"IEND"]
    width, height = struct.unpack(">II", chunks[b"IHDR"][:8])
    return np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, width + 1)[:, 1:]


SIZE, DT = 10, 1 / 11**2 / 8
rows = np.loadtxt("series/index.txt")
assert np.allclose(rows[:, 1:] / DT, [[3, 4], [6, 7], [9, 10]])
field = mode(SIZE, (1, 1, 1)) + mode(SIZE, (3, 2, 5)) / 2
for number in range(3):
    field = step(step(step(field)))
    assert np.allclose(np.load(f"series/{number:06d}.npy"), field, rtol=0, atol=1e-14)

pixels, plane = read_png("slice.png"), field[:, :, SIZE // 2]
zoom = len(pixels) // SIZE
assert np.abs(pixels - np.kron(255 * plane.clip(0) / plane.max(), np.ones((zoom, zoom)))).max() <= 0.51
