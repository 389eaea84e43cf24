"""How different colours look, also to readers with a colour blindness."""

from collections.abc import Sequence

import numpy as np

from antmap.common.arrays import Floats

# On linear RGB: full vision, then protanopia, deuteranopia and tritanopia by Machado, Oliveira and Fernandes (2009).
_VISIONS = (
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    ((0.152286, 1.052583, -0.204868), (0.114503, 0.786281, 0.099216), (-0.003882, -0.048116, 1.051998)),
    ((0.367322, 0.860646, -0.227968), (0.280085, 0.672501, 0.047413), (-0.011820, 0.042940, 0.968881)),
    ((1.255528, -0.076749, -0.178779), (-0.078411, 0.930809, 0.147602), (0.004733, 0.691367, 0.303900)),
)
_TO_XYZ = np.array(((0.4124, 0.3576, 0.1805), (0.2126, 0.7152, 0.0722), (0.0193, 0.1192, 0.9505)))
_TO_LAB = ((0, 116, 0), (500, -500, 0), (0, 200, -200))  # but for a constant, which no distance needs


def least_differences(colours: Sequence[str]) -> Floats:
    """Between each two colours, the CIELAB distance for the reader to whom they are most alike. 2 is just visible."""
    encoded = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    seen = np.clip(np.einsum("vij,cj->vci", _VISIONS, linear), 0, 1)
    xyz = seen @ _TO_XYZ.T / _TO_XYZ.sum(axis=1)
    lab = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116) @ np.transpose(_TO_LAB)
    differences: Floats = np.linalg.norm(lab[:, :, None] - lab[:, None], axis=3).min(axis=0)
    return differences
