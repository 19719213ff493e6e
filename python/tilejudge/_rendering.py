"""An observation as RGB pixels, so that a video shows just what the policy sees."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
PAPER = (244, 241, 232)
# For up, right, down and left: which tiles are open on that side.
OPEN_SIDES = np.array(
    [[tile in tiles for tile in "+|-qecz"] for tiles in ("+|qe", "+-ec", "+|cz", "+-zq")]
)


def _enlarge(picture: Pixels, times: int) -> Pixels:
    return picture.repeat(times, axis=0).repeat(times, axis=1)


def pentocity(planes: Pixels) -> Pixels:
    """The land, with the request below it."""
    side = planes.shape[1]
    picture = np.full((side + 6, side, 3), PAPER, np.uint8)
    colours = [(232, 150, 70), (130, 100, 160), (80, 80, 86), (70, 140, 220), (70, 160, 90)]
    for plane, colour in zip(planes, colours):
        picture[:side][plane == 1] = colour
    picture[side] = 0
    for kind, request in enumerate(np.hsplit(planes[6, :5, :10], 2)):
        picture[side + 1 :, :5][request == 1] = colours[kind]
    return _enlarge(picture, 500 // side)


def pipedream(planes: Pixels) -> Pixels:
    """The grid, with the queue below it."""
    open_sides = np.zeros((4, 9, 7), np.uint8)
    open_sides[:, :7] = planes[:4]
    open_sides[0, :7] |= planes[6]  # The source points up.
    open_sides[:, 8, :5] = OPEN_SIDES @ planes[19, :5].T
    upper_arm = np.zeros((5, 5), np.uint8)
    upper_arm[:3, 2] = 1
    pipe = sum(np.kron(cells, np.rot90(upper_arm, -turn)) for turn, cells in enumerate(open_sides))

    picture = np.full((9, 7, 3), PAPER, np.uint8)
    picture[:7][np.indices((7, 7)).sum(axis=0) % 2 == 1] = (230, 226, 214)
    picture[:7][planes[7] == 1] = (250, 220, 130)
    picture = _enlarge(picture, 5)
    picture[pipe > 0] = (110, 116, 128)
    is_wet = _enlarge(np.pad(planes[4] | planes[6], ((0, 2), (0, 0))), 5)
    picture[(pipe > 0) & (is_wet == 1)] = (60, 170, 70)
    return _enlarge(picture, 10)


PAINTERS = {"pentocity": pentocity, "pipedream": pipedream}
