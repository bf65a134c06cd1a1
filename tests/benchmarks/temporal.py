#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Adds Gaussian noise to scenes that are made from each video, and prints what
denoise-temporal gains in luma PSNR: VIDEO..."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.uint8]  # of luma: frame, row, column

N_FRAMES = 32
SETTLED = 16
DEVIATIONS = (5, 10, 20)


def run(command: list[str], data: bytes = b"") -> bytes:
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def read_luma(video: str, graph: str, count: int, *options: str) -> Frames:
    """The first frames of a video, through an FFmpeg filter graph and any output options."""
    command = ["ffmpeg", "-v", "error", "-i", video, *options, "-frames:v", str(count)]
    command += ["-vf", graph + ",format=yuv420p,extractplanes=y", "-f", "yuv4mpegpipe", "-"]
    header, data = run(command).split(b"\n", 1)
    width, height = (int(field[1:]) for field in header.split()[1:3])
    frames = np.frombuffer(data, np.uint8).reshape(-1, len("FRAME\n") + width * height)
    return frames[:, -width * height :].reshape(-1, height, width)


def read_video(video: str) -> Frames:
    return read_luma(video, r"crop=min(iw\,640):min(ih\,360)", N_FRAMES)


def make_scenes(video: Frames) -> dict[str, Frames]:
    picture = video[min(2, len(video) - 1)]
    width = (picture.shape[1] - N_FRAMES) // 4 * 4
    still = np.stack([picture[:, :width]] * N_FRAMES)
    wide = np.concatenate([picture, picture[:, ::-1]] * 4, axis=1)
    flash = still.copy()
    flash[SETTLED::5] = np.minimum(flash[SETTLED::5] * 1.15 + 3, 255)
    scenes = {
        "fixed": still,
        "pan": np.stack([picture[:, n : n + width] for n in range(N_FRAMES)]),
        "fast": np.stack([wide[:, 23 * n : 23 * n + width] for n in range(N_FRAMES)]),
        "cut": np.concatenate([still[:SETTLED], still[SETTLED:, ::-1, ::-1]]),
        "flash": flash,
    }
    if len(video) == N_FRAMES:
        scenes["as filmed"] = video[:, :, :width]
    return scenes


def add_noise(frames: Frames, deviation: int) -> Frames:
    noise = np.random.default_rng(deviation).normal(0, deviation, frames.shape)
    return np.clip(np.rint(frames + noise), 0, 255).astype(np.uint8)


def run_ours(frames: Frames, properties: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "frames.gray")
        source.write_bytes(frames.tobytes())
        pipeline = (
            f"! rawvideoparse format=gray8 width={frames.shape[2]} height={frames.shape[1]} "
            f"! clfilter {properties} ! fdsink"
        )
        return run(["gst-launch-1.0", "-q", "filesrc", f"location={source}", *pipeline.split()])


def run_ffmpeg(frames: Frames, graph: str) -> bytes:
    raw = ["-f", "rawvideo", "-pix_fmt", "gray"]
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    command = ["ffmpeg", "-v", "error", *raw, "-s", size, "-i", "-", "-vf", graph]
    return run([*command, *raw, "-"], frames.tobytes())


def get_psnrs(clean: Frames, result: bytes) -> NDArray[np.float64]:
    errors = np.frombuffer(result, np.uint8).reshape(clean.shape) - clean.astype(float)
    return 10 * np.log10(255**2 / (errors**2).mean(axis=(1, 2)))


def find_best_peer(clean: Frames, noisy: Frames, noise: int) -> float:
    graphs = [f"hqdn3d={noise * s}:0:{noise * t}" for s in (0.4, 0.8, 1.5, 2.5) for t in (2, 4, 6)]
    graphs += [
        f"atadenoise=0a={min(noise * a / 255, 0.3)}:0b={noise * b / 255}:s={size}"
        for a, b in ((3, 12), (5, 40))
        for size in (9, 17, 31)
    ]
    return max(get_psnrs(clean, run_ffmpeg(noisy, graph))[SETTLED:].mean() for graph in graphs)


def describe_gain(clean: Frames, noisy: Frames, properties: str) -> tuple[str, float]:
    alone = get_psnrs(clean, run_ours(noisy, properties))
    helped = get_psnrs(clean, run_ours(noisy, properties + " denoise-temporal=1"))
    gains = helped - alone
    return f"{gains[SETTLED:].mean():.2f} | {gains.min():.2f}", helped[SETTLED:].mean()


def main(videos: list[str]) -> None:
    print("| video | scene | noise | `dct` gains | at worst | `bilateral` gains | at worst ", end="")
    print("| over FFmpeg's best |\n|---|---|" + "--:|" * 6)
    for video in videos:
        for name, clean in make_scenes(read_video(video)).items():
            for noise in DEVIATIONS:
                noisy = add_noise(clean, noise)
                dct, _ = describe_gain(clean, noisy, f"denoise={noise} denoise-method=dct")
                bilateral, psnr = describe_gain(clean, noisy, f"denoise={noise}")
                has_peer = noise == 10 and name in ("fixed", "as filmed")
                lead = f"{psnr - find_best_peer(clean, noisy, noise):.2f}" if has_peer else ""
                cells = [Path(video).stem, name, str(noise), dct, bilateral, lead]
                print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
