#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints how many I420 frames a second OpenCV filters: FUNCTION WIDTH HEIGHT SECONDS."""

import sys
import time

import cv2
import numpy as np

N_FRAMES = 6
WEIGHTS = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
DISTORTION = np.array([-0.28, 0.09, 0.001, -0.0005, -0.01])


def make_maps(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """For the lens of cases.c, in the fixed point that remap is fastest with."""
    focus = width / 2
    camera = np.array([[focus, 0, (width - 1) / 2], [0, focus, (height - 1) / 2], [0, 0, 1]])
    return cv2.initUndistortRectifyMap(
        camera, DISTORTION, None, camera, (width, height), cv2.CV_16SC2
    )


def main(function: str, width: int, height: int, seconds: float) -> None:
    random = np.random.default_rng(0)
    shapes = [(height, width)] + 2 * [(height // 2, width // 2)]
    frames = [
        [random.integers(16, 235, shape, np.uint8) for shape in shapes]
        for _ in range(N_FRAMES)
    ]
    outputs = [plane.copy() for plane in frames[0]]
    maps = {shape: make_maps(*shape) for shape in shapes}

    def run_for(duration: float) -> float:
        start, count = time.perf_counter(), 0
        while time.perf_counter() - start < duration:
            for plane, output, sigma in zip(frames[count % N_FRAMES], outputs, (2, 1, 1)):
                if function == "GaussianBlur":
                    cv2.GaussianBlur(plane, (0, 0), sigma, output)
                elif function == "remap":
                    cv2.remap(plane, *maps[plane.shape], cv2.INTER_LINEAR, output)
                else:
                    cv2.filter2D(plane, -1, WEIGHTS, output)
            count += 1
        return count / (time.perf_counter() - start)

    run_for(seconds / 5)
    print(run_for(seconds))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
