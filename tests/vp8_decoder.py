"""Decodes the `vp8` frames of proto/stream.md with libvpx."""

import ctypes
import ctypes.util
from functools import cache

import numpy as np

from daemon_process import BINARY

DECODER_ABI = 12
GET_FRAME_CORRUPTED = 257


class Image(ctypes.Structure):
    """The start of a vpx_image_t."""

    _fields_ = (
        ("unused", ctypes.c_uint * 6),
        ("width", ctypes.c_uint),
        ("height", ctypes.c_uint),
        ("more_unused", ctypes.c_uint * 4),
        ("planes", ctypes.POINTER(ctypes.c_uint8) * 4),
        ("strides", ctypes.c_int * 4),
    )


@cache
def libvpx() -> ctypes.CDLL:
    """The one in the folder that `make dist` builds, if that is under test, or else the system's."""
    bundled = next(BINARY.parent.glob("lib/shoal/libvpx.so*"), None)
    library = ctypes.CDLL(str(bundled or ctypes.util.find_library("vpx")))
    library.vpx_codec_vp8_dx.restype = ctypes.c_void_p
    library.vpx_codec_get_frame.restype = ctypes.POINTER(Image)
    return library


def to_rgb(luma: np.ndarray, blue: np.ndarray, red: np.ndarray) -> np.ndarray:
    height, width = luma.shape
    y = (luma - 16.0) / 219
    cb, cr = ((plane.repeat(2, 0).repeat(2, 1)[:height, :width] - 128.0) / 224 for plane in (blue, red))
    rgb = np.dstack([y + 1.402 * cr, y - 0.344136 * cb - 0.714136 * cr, y + 1.772 * cb])
    return np.round(255 * rgb.clip(0, 1)).astype(np.uint8)


class Vp8Decoder:
    def __init__(self) -> None:
        self._context = (ctypes.c_void_p * 16)()
        codec = ctypes.c_void_p(libvpx().vpx_codec_vp8_dx())
        if libvpx().vpx_codec_dec_init_ver(self._context, codec, None, ctypes.c_long(0), DECODER_ABI):
            raise RuntimeError("libvpx gave no decoder")

    def decode(self, frame: bytes) -> list[np.ndarray]:
        """The planes Y, Cb and Cr."""
        corrupt = ctypes.c_int()
        error = libvpx().vpx_codec_decode(self._context, frame, len(frame), None, ctypes.c_long(0))
        image = libvpx().vpx_codec_get_frame(self._context, ctypes.byref(ctypes.c_void_p()))
        libvpx().vpx_codec_control_(self._context, GET_FRAME_CORRUPTED, ctypes.byref(corrupt))
        if error or not image or corrupt.value:
            raise ValueError(f"the frame can't be decoded: error {error}")
        image = image.contents
        sizes = [(image.height, image.width)] + 2 * [((image.height + 1) // 2, (image.width + 1) // 2)]
        return [
            np.ctypeslib.as_array(image.planes[i], (rows, image.strides[i]))[:, :columns].copy()
            for i, (rows, columns) in enumerate(sizes)
        ]

    def close(self) -> None:
        libvpx().vpx_codec_destroy(self._context)
