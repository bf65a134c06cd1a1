#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Interlaces each progressive video in several ways, so that the truth is known,
and prints how well cldeinterlace restores its luma: VIDEO..."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from temporal import Frames, read_luma, run

Numbers = NDArray[np.int64]

N_PICTURES = 96
SHOT = 32  # pictures between cuts
SETTLING = 20  # fields after a cut: ten frames
CADENCES = {"2:2": (2, 2), "3:2": (3, 2)}
CAPTION_ROWS = 24
TEXT = "Rain spreads east this evening and clears by dawn - "
QUANTISER = "4"
BLINK_FIELDS = 13  # odd, so that a word comes and goes at different fields of a picture
TILE = 16
HARM = 8  # codes


def ffmpeg(frames: Frames, arguments: list[str]) -> bytes:
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    source = ["-f", "rawvideo", "-pix_fmt", "gray", "-color_range", "tv", "-s", size, "-i", "-"]
    return run(["ffmpeg", "-v", "error", *source, *arguments, "-"], frames.tobytes())


def to_frames(data: bytes, like: Frames) -> Frames:
    return np.frombuffer(data, np.uint8).reshape(-1, *like.shape[1:])


def read_video(video: str) -> Frames:
    graph = r"scale=min(iw\,720):-2,crop=trunc(iw/4)*4:trunc(min(ih\,576)/32)*32"
    return read_luma(video, graph, N_PICTURES, "-fps_mode", "passthrough")


def weave(fields: Frames, first: int) -> Frames:
    """Takes a whole picture for each field, and first is 1 for bottom field first."""
    frames = fields[0 : len(fields) // 2 * 2 : 2].copy()
    frames[:, 1 - first :: 2] = fields[1::2, 1 - first :: 2]
    return frames


def run_ours(frames: Frames, first: int, method: str) -> Frames:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "frames.gray")
        source.write_bytes(frames.tobytes())
        pipeline = (
            f"! rawvideoparse format=gray8 width={frames.shape[2]} height={frames.shape[1]} "
            f"interlaced=true top-field-first={first == 0} ! cldeinterlace method={method} ! fdsink"
        )
        command = ["gst-launch-1.0", "-q", "filesrc", f"location={source}", *pipeline.split()]
        return to_frames(run(command), frames)


def run_ffmpeg(frames: Frames, first: int) -> Frames:
    graph = f"bwdif=mode=send_field:parity={first}"
    raw = ["-fps_mode", "passthrough", "-f", "rawvideo"]
    return to_frames(ffmpeg(frames, ["-vf", graph, *raw]), frames)


def compress(frames: Frames) -> Frames:
    coding = ["-c:v", "mpeg2video", "-flags", "+ildct+ilme", "-top", "1", "-g", "15", "-bf", "2"]
    stream = ffmpeg(frames, [*coding, "-q:v", QUANTISER, "-f", "mpeg2video"])
    decoding = ["-vf", "extractplanes=y", "-fps_mode", "passthrough", "-f", "rawvideo", "-"]
    return to_frames(run(["ffmpeg", "-v", "error", "-i", "-", *decoding], stream), frames)


def get_psnr(truth: Frames, result: Frames) -> float:
    errors = result.astype(np.float32) - truth[: len(result)]
    return float(10 * np.log10(255**2 / max(float((errors**2).mean()), 1e-9)))


def get_lead(truth: Frames, method: str) -> float:
    """Over FFmpeg's bwdif, in the worse of the two field orders."""
    return min(
        get_psnr(truth, run_ours(weave(truth, first), first, method))
        - get_psnr(truth, run_ffmpeg(weave(truth, first), first))
        for first in (0, 1)
    )


def make_film(video: Frames, cadence: tuple[int, int]) -> tuple[Frames, Numbers, Numbers]:
    """Returns a picture and its number for each field, and the fields that have settled.
    Each cut mirrors the picture, and drops a field, which breaks the cadence."""
    pictures = video.copy()
    pictures[SHOT : 2 * SHOT] = video[SHOT : 2 * SHOT, ::-1, ::-1]
    counts = np.resize(cadence, len(video))
    counts[SHOT::SHOT] -= 1
    numbers = np.repeat(np.arange(len(video)), counts)
    numbers = numbers[: len(numbers) // 2 * 2]
    ages = np.arange(len(numbers)) - np.searchsorted(numbers, numbers // SHOT * SHOT)
    return pictures[numbers], numbers, np.flatnonzero(ages[:-1] >= SETTLING)


def find_woven(frames: Frames, numbers: Numbers, fields: Numbers) -> NDArray[np.bool_]:
    """For each of the fields: which missing rows are exactly those of its picture."""
    result = run_ours(frames, 0, "auto")
    woven = np.zeros((len(fields), frames.shape[1] // 2), bool)
    for rows, n in zip(woven, fields):
        for other in (n - 1, n + 1):
            if numbers[other] == numbers[n]:
                missing = slice(other % 2, None, 2)
                rows |= (result[n, missing] == frames[other // 2, missing]).all(axis=1)
    return woven


def draw_text(width: int, height: int, text: str) -> NDArray[np.float64]:
    """Returns the text's alpha."""
    blank = np.zeros((1, height, width), np.uint8)
    graph = f"drawtext=text={text}:fontsize={CAPTION_ROWS - 4}:fontcolor=white:y=2:line_spacing=11"
    return to_frames(ffmpeg(blank, ["-vf", graph, "-f", "rawvideo"]), blank)[0] / 255


def add_caption(film: Frames, speed: int) -> tuple[Frames, slice]:
    """Scrolls white text over the film, by so many pixels at each field."""
    ink = draw_text(4096, CAPTION_ROWS, TEXT * 8)
    rows = slice(film.shape[1] - 2 * CAPTION_ROWS, film.shape[1] - CAPTION_ROWS)
    result = film.copy()
    for n, picture in enumerate(result):
        alpha = np.roll(ink, -speed * n, axis=1)[:, : film.shape[2]]
        picture[rows] = np.rint(picture[rows] * (1 - alpha) + 235 * alpha)
    return result, rows


def count_combed_captions(film: Frames) -> float:
    """The share of the frames in which the caption is not as bwdif makes it."""
    shares = []
    for speed in (1, 4):
        truth, rows = add_caption(film, speed)
        for frames in (weave(truth, 0), compress(weave(truth, 0))):
            auto, bwdif = (run_ours(frames, 0, method)[:, rows] for method in ("auto", "bwdif"))
            shares.append((auto != bwdif)[:, 4:-4].any(axis=(1, 2)).mean())
    return float(max(shares))


def get_tile_errors(truth: Frames, result: Frames) -> NDArray[np.float32]:
    """The root of the mean squared error, for each tile of each frame."""
    count, height, width = truth.shape
    errors = (result.astype(np.float32) - truth)[:, :, : width // TILE * TILE]
    return np.sqrt((errors**2).reshape(count, height // TILE, TILE, -1, TILE).mean(axis=(2, 4)))


def count_harmed(film: Frames, alphas: list[NDArray[np.float64]]) -> float:
    """Draws white over the film, with an alpha for each field. Returns the share of the frames
    in which a tile is HARM codes further from the truth than bwdif's."""
    truth = np.stack([np.rint(p * (1 - a) + 235 * a).astype(np.uint8) for p, a in zip(film, alphas)])
    auto, bwdif = (
        get_tile_errors(truth, run_ours(weave(truth, 0), 0, method)) for method in ("auto", "bwdif")
    )
    return float((auto - bwdif > HARM).any(axis=(1, 2)).mean())


def roll_credits(film: Frames, speed: int) -> list[NDArray[np.float64]]:
    """Lines roll up the middle half, by so many rows at each field."""
    height, width = film.shape[1:]
    lines = "\n".join((TEXT * 6)[7 * i :][:40] for i in range(height // CAPTION_ROWS))
    ink = np.zeros((height, width))
    ink[:, width // 4 :][:, : width // 2] = draw_text(width // 2, height, lines)
    return [np.roll(ink, -speed * n, axis=0) for n in range(len(film))]


def blink_word(film: Frames) -> list[NDArray[np.float64]]:
    """A word comes and goes, in a new place each time."""
    height, width = film.shape[1:]
    ink = draw_text(width, height, "Live")
    turns = np.arange(len(film)) // BLINK_FIELDS
    return [np.roll(ink, (37 * turn, 53 * turn), axis=(0, 1)) * (turn % 2) for turn in turns]


def main(videos: list[str]) -> None:
    titles = ["`bwdif`, dB over FFmpeg's", "`auto`"]
    for name in CADENCES:
        titles += [f"{name}: `auto`, dB", "frames exact", "rows after MPEG-2", "captions woven"]
        titles += ["harmed by credits at 1 row a field", "at 2 or 4", "by a word that blinks"]
    print("| video | " + " | ".join(titles) + " |\n|---|" + "--:|" * len(titles))
    for name in videos:
        video = read_video(name)
        cells = [Path(name).stem] + [f"{get_lead(video, m):+.2f}" for m in ("bwdif", "auto")]
        for cadence in CADENCES.values():
            film, numbers, settled = make_film(video, cadence)
            frames = weave(film, 0)
            shares = [
                find_woven(frames, numbers, settled).all(axis=1).mean(),
                find_woven(compress(frames), numbers, settled).mean(),
                count_combed_captions(film),
                count_harmed(film, roll_credits(film, 1)),
                max(count_harmed(film, roll_credits(film, speed)) for speed in (2, 4)),
                count_harmed(film, blink_word(film)),
            ]
            cells += [f"{get_lead(film, 'auto'):+.2f}"] + [f"{share:.0%}" for share in shares]
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
