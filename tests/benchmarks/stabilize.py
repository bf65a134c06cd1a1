#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Shakes each video from a fixed camera by known amounts, and prints how much of
the motion between frames clwarp and vid.stab leave: VIDEO...
With --speed, it times both on the first video, shaken at 1080p."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from temporal import Frames, read_luma, run

Numbers = NDArray[np.float64]

N_FRAMES = 150
RATE = 30
PIXELS, DEGREES = 5.0, 0.4  # the deviations of the shake
CROP = 0.85  # so that the shaken frames have no border


def read_video(video: str, scale: str = "iw:ih") -> Frames:
    return read_luma(video, f"scale={scale}", N_FRAMES, "-fps_mode", "passthrough")


def make_shake(kind: str, count: int) -> Numbers:
    """x, y and degrees for each frame. A hand's shake is at 2 to 6 Hz."""
    shake = np.random.default_rng(1).standard_normal((count, 3))
    if kind == "by hand":
        hertz = np.fft.rfftfreq(count, 1 / RATE)[:, None]
        shake = np.fft.irfft(np.fft.rfft(shake, axis=0) * (abs(hertz - 4) <= 2), count, axis=0)
    shake *= np.array([PIXELS, PIXELS, DEGREES]) / shake.std(axis=0)
    shake[0] = 0
    return shake * (kind != "none")


def film(frames: Frames, shake: Numbers, size: tuple[int, int]) -> Frames:
    """With a sensor's noise, which does not move with the scene."""
    random = np.random.default_rng(2)
    middle = (np.array(frames.shape[:0:-1]) - 1) / 2
    shaken = []
    for frame, (x, y, degrees) in zip(frames, shake):
        matrix = cv2.getRotationMatrix2D(tuple(middle), degrees, 1)
        matrix[:, 2] += (np.array(size) - 1) / 2 - middle + (x, y)
        picture = cv2.warpAffine(frame, matrix, size, None, cv2.INTER_LANCZOS4, cv2.BORDER_REFLECT)
        shaken.append(np.clip(picture + random.normal(0.5, 1.5, picture.shape), 0, 255))
    return np.array(shaken, np.uint8)


def write_video(frames: Frames, path: Path) -> None:
    with path.open("wb") as file:
        for frame in frames:
            file.write(frame.tobytes() + bytes([128]) * (frame.size // 2))


def run_ours(source: Path, size: tuple[int, int], delay: int, output: str) -> None:
    pipeline = (
        f"filesrc location={source} blocksize={size[0] * size[1] * 3 // 2} "
        f"! rawvideoparse width={size[0]} height={size[1]} framerate={RATE}/1 "
        f"! clwarp stabilize=true stabilize-delay={delay} ! filesink location={output}"
    )
    run(["gst-launch-1.0", "-q", *pipeline.split()])


def run_peer(source: Path, size: tuple[int, int], output: str) -> None:
    command = ["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-s", "%dx%d" % size]
    command += ["-r", str(RATE), "-i", str(source), "-vf"]
    for last in (["vidstabdetect", "-f", "null", "-"], ["vidstabtransform", "-f", "rawvideo", output]):
        subprocess.run(command + last, cwd=source.parent, check=True, capture_output=True)


def locate(original: Frames, output: Frames, guess: Numbers) -> Numbers:
    """The matrix from the output's pixels to the original's. Both show the same
    moment, so what moves in the scene does not disturb it."""
    mask = np.zeros_like(output)
    mask[12:-12, 12:-12] = 1
    points = cv2.goodFeaturesToTrack(output, 400, 0.005, 12, mask=mask)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    for _ in range(3):
        moved = cv2.warpAffine(original, guess, output.shape[::-1], flags=flags)
        found = cv2.calcOpticalFlowPyrLK(output, moved, points, None)[0]
        step = cv2.estimateAffinePartial2D(points, found, ransacReprojThreshold=0.5)[0]
        guess = guess @ np.vstack([step, [0, 0, 1]])
    return guess


def find_path(originals: Frames, outputs: Frames, zoom: float) -> Numbers:
    """Where a grid over each output lies in the original: frame, point, x or y."""
    size, whole = np.array(outputs.shape[:0:-1]), np.array(originals.shape[:0:-1])
    guess = np.column_stack([np.eye(2) / zoom, (whole - size / zoom) / 2])
    grid = np.array([[x, y, 1] for x in range(1, 10, 2) for y in range(1, 10, 2)]) * [*size / 10, 1]
    path = []
    for original, output in zip(originals, outputs):
        guess = locate(original, output, guess)
        path.append(grid @ guess.T)
    return np.array(path)


def get_motion(path: Numbers) -> float:
    return float(np.linalg.norm(np.diff(path, axis=0), axis=2).mean())


def compare(video: str, folder: Path) -> None:
    originals = read_video(video)
    width, height = (int(side * CROP) // 8 * 8 for side in originals.shape[:0:-1])
    size, source, output = (width, height), folder / "in.yuv", str(folder / "out.yuv")

    def measure(zoom: float) -> float:
        frames = np.fromfile(output, np.uint8).reshape(-1, height * 3 // 2, width)
        return get_motion(find_path(originals, frames[:, :height], zoom))

    for kind in ("at random", "by hand", "none"):
        shaken = film(originals, make_shake(kind, len(originals)), size)
        before, left = get_motion(find_path(originals, shaken, 1)), []
        write_video(shaken, source)
        for delay in (0, 15):
            run_ours(source, size, delay, output)
            left.append(measure(1.25))
        run_peer(source, size, output)
        left.append(measure(1))
        cells = [f"{own:.3f}" if kind == "none" else f"{own / before:.1%}" for own in left]
        print(f"| {Path(video).name} | {kind} | {before:.3f} | {' | '.join(cells)} |", flush=True)


def get_rate(function: Callable[[], None]) -> float:
    """Of the best of three whole runs, with their start-up."""
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return N_FRAMES / min(seconds)


def compare_speed(video: str, folder: Path) -> None:
    size, source = (1920, 1080), folder / "in.yuv"
    write_video(film(read_video(video, "2100:1240"), make_shake("by hand", N_FRAMES), size), source)
    ours = get_rate(lambda: run_ours(source, size, 15, "/dev/null"))
    peer = get_rate(lambda: run_peer(source, size, "/dev/null"))
    print(f"clwarp {ours:.0f} frames/s, vid.stab {peer:.1f}: {ours / peer:.1f}x")


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if arguments[0] == "--speed":
            compare_speed(arguments[1], Path(folder))
            return
        print("| video | shake | pixels a frame | left | with a delay of 15 | by vid.stab |")
        for video in arguments:
            compare(video, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
