#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Spoils good footage, and prints how well the automatic settings mend it:
light PICTURE... or noise VIDEO..."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from temporal import SETTLED, Frames, get_psnrs, read_video, run, run_ours

Picture = NDArray[np.uint8]  # of sRGB: row, column, channel
Light = NDArray[np.float64]

GAINS = {
    "good": (1, 1, 1),
    "dark": (0.25, 0.25, 0.25),
    "dark and warm": (0.38, 0.29, 0.22),
    "dark and cool": (0.25, 0.30, 0.43),
    "warm": (1, 0.76, 0.58),
}
XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])

DEVIATIONS = (4, 8)  # at half of full scale
CODECS = {
    "MJPEG": "-c:v mjpeg -q:v 4",
    "H.264": "-c:v libx264 -preset veryfast -tune zerolatency -crf 23",
}
STRENGTHS = [1.5 * 1.15**step for step in range(19)]


def read_picture(path: str) -> Picture:
    crop = "format=rgb24,crop=iw-mod(iw\\,4)"
    stream = run(["ffmpeg", "-v", "error", "-i", path, "-vf", crop, *"-c ppm -f rawvideo -".split()])
    _, size, _, data = stream.split(b"\n", 3)
    return np.frombuffer(data, np.uint8).reshape(-1, int(size.split()[0]), 3)


def decode(picture: Picture) -> Light:
    value = picture / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def encode(light: Light) -> Picture:
    value = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * value).astype(np.uint8)


def get_lab(picture: Picture) -> Light:
    xyz = decode(picture) @ XYZ.T / XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def get_error(a: Picture, b: Picture) -> float:
    """The mean CIE76 difference."""
    return float(np.linalg.norm(get_lab(a) - get_lab(b), axis=0).mean())


def mend(picture: Picture) -> Picture:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "picture.rgb")
        source.write_bytes(picture.tobytes())
        pipeline = (
            f"! rawvideoparse format=rgb width={picture.shape[1]} height={picture.shape[0]} "
            "! clfilter @preset=camera ! fdsink"
        )
        data = run(["gst-launch-1.0", "-q", "filesrc", f"location={source}", *pipeline.split()])
    return np.frombuffer(data, np.uint8).reshape(picture.shape)


def get_error_of_bars(picture: Picture) -> float:
    dark = encode(decode(picture) * GAINS["dark"])
    rows = len(dark) // 6
    boxed = np.pad(dark, ((rows, rows), (0, 0), (0, 0)))
    return get_error(mend(dark), mend(boxed)[rows:-rows])


def print_light(paths: list[str]) -> None:
    pictures = [read_picture(path) for path in paths]
    print("| input | untouched | mended | at worst |\n|---|--:|--:|--:|")
    for name, gains in GAINS.items():
        pairs = [(picture, encode(decode(picture) * gains)) for picture in pictures]
        before = np.mean([get_error(good, spoilt) for good, spoilt in pairs])
        errors = [get_error(good, mend(spoilt)) for good, spoilt in pairs]
        print(f"| {name} | {before:.1f} | {np.mean(errors):.1f} | {max(errors):.1f} |", flush=True)
    errors = [get_error_of_bars(picture) for picture in pictures]
    print(f"| dark, with bars against without | | {np.mean(errors):.1f} | {max(errors):.1f} |")


def film(clean: Frames, deviation: int, codec: str) -> Frames:
    """Adds noise whose variance grows with brightness, and encodes and decodes."""
    noise = np.random.default_rng(deviation).normal(0, deviation, clean.shape)
    noisy = np.clip(np.rint(clean + noise * np.sqrt(clean / 128)), 0, 255).astype(np.uint8)
    ffmpeg, raw = "ffmpeg -v error", "-f rawvideo -pix_fmt gray"
    size = f"{clean.shape[2]}x{clean.shape[1]}"
    encoder = f"{ffmpeg} {raw} -s {size} -i - -pix_fmt yuvj420p {codec} -f nut -"
    data = run(f"{ffmpeg} -i - {raw} -".split(), run(encoder.split(), noisy.tobytes()))
    return np.frombuffer(data, np.uint8).reshape(clean.shape)


def get_shortfall(clean: Frames, filmed: Frames, temporal: int) -> float:
    def rate(setting: str) -> float:
        result = run_ours(filmed, f"{setting} denoise-temporal={temporal}")
        return float(get_psnrs(clean, result)[SETTLED:].mean())

    return max(rate(f"denoise={strength}") for strength in STRENGTHS) - rate("auto-denoise=true")


def get_clean_psnr(clean: Frames, temporal: int) -> float:
    result = run_ours(clean, f"auto-denoise=true denoise-temporal={temporal}")
    error = np.mean((np.frombuffer(result, np.uint8) - clean.ravel().astype(float)) ** 2)
    return float(10 * np.log10(255**2 / error)) if error > 0 else np.inf


def print_noise(videos: list[str]) -> None:
    print("| video | codec | noise | dB under the best | with `denoise-temporal` |")
    print("|---|---|--:|--:|--:|")
    for video in videos:
        frames = read_video(video)
        clean = frames[:, : frames.shape[1] // 2 * 2, : frames.shape[2] // 4 * 4]
        psnrs = " | ".join(f"PSNR {get_clean_psnr(clean, temporal):.0f}" for temporal in (0, 1))
        print(f"| {Path(video).stem} | | 0 | {psnrs} |")
        for name, codec in CODECS.items():
            for deviation in DEVIATIONS:
                filmed = film(clean, deviation, codec)
                cells = " | ".join(f"{get_shortfall(clean, filmed, t):.2f}" for t in (0, 1))
                print(f"| {Path(video).stem} | {name} | {deviation} | {cells} |", flush=True)


if __name__ == "__main__":
    {"light": print_light, "noise": print_noise}[sys.argv[1]](sys.argv[2:])
