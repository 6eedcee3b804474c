"""Helpers for tests of models with images."""

import numpy as np

from support import image_source

# Odd, and no multiple of any work group.
SIZE = [37, 23]


def image_model(code, **header):
    return image_source(code, **{"size": SIZE} | header)


def centres(*size):
    """The centre of each pixel as (x, y) or (x, y, z), in the shape of a download."""
    return np.stack(np.indices(size[::-1])[::-1], axis=-1) + 0.5


def frame(session):
    """frame.png as red, green and blue from 0 to 1, lowest row first."""
    return session.frame()[::-1] / 255


def subsampled(pixels):
    """What is left of a picture when BT.601's chroma is averaged over 2 x 2 pixels."""
    height, width = pixels.shape[:2]
    luma = pixels @ [[0.299], [0.587], [0.114]]
    chroma = np.pad(pixels - luma, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
    means = (chroma[::2, ::2] + chroma[::2, 1::2] + chroma[1::2, ::2] + chroma[1::2, 1::2]) / 4
    return (luma + means.repeat(2, 0).repeat(2, 1)[:height, :width]).clip(0, 255)


def sample(image, at, repeat):
    """Linear filtering of an image with channels, at texture coordinates (x, y) or (x, y, z)."""
    size = np.array(image.shape[-2::-1])
    first, share = np.divmod(at * size - 0.5, 1)
    total = 0
    for corner in np.ndindex(*[2] * len(size)):
        texel = first.astype(int) + corner
        texel = texel % size if repeat else texel.clip(0, size - 1)
        weight = np.where(corner, share, 1 - share).prod(axis=-1, keepdims=True)
        total = total + weight * image[tuple(np.moveaxis(texel, -1, 0)[::-1])]
    return total
