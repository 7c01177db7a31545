# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes video files of every kind with FFmpeg's program, which also says what frames they have.

They are kept in the build, or in CUDAGRAYSCALE_TEST_CLIPS. A machine without the program can use a
folder that another has filled.
"""

import fcntl
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np

from common import BUILD, Skip

FOLDER = Path(os.environ.get("CUDAGRAYSCALE_TEST_CLIPS", BUILD / "tests/clips")).absolute()
H264 = "-c:v libx264 -preset veryfast -crf 35 -x264-params b-adapt=0:keyint=12:scenecut=0"
HEVC = "-c:v libx265 -preset ultrafast -crf 35 -x265-params log-level=error:keyint=12"
VP8 = "-c:v libvpx -deadline realtime -g 12"
VP9 = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 12"
HDR = ("-pix_fmt yuv420p10le -color_trc {0} -color_primaries bt2020 -colorspace bt2020nc "
       "-vf setparams=color_trc={0}:color_primaries=bt2020:colorspace=bt2020nc")
# Given another matrix, FFmpeg 8 would not take the luma for gray.
TO_GRAY = "setparams=colorspace=bt470bg,format=gray,showinfo"


def pattern(size="256x144", frames=48):
    return f"-f lavfi -i testsrc2=s={size}:r=10,trim=end_frame={frames}"


def joined(*names):
    return lambda: b"".join(path(name).read_bytes() for name in names)


def listed(*names):
    """For FFmpeg's concat demuxer."""
    return lambda: "".join(f"file {path(name).name}\n" for name in names).encode()


def with_matrix(name, a, b, c, d):
    """Replaces the display matrix of the first track of an MP4 file."""
    data = bytearray(path(name).read_bytes())
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a << 16, b << 16, 0, c << 16, d << 16)
    return data


# The arguments that make each file, where @ marks another of them, or a function for its bytes.
RECIPES = {
    "plain.mp4": f"{pattern()} {H264}",
    "no-edit-list.mp4": "-i @plain.mp4 -c copy -use_editlist 0",
    "fragmented.mp4": "-i @plain.mp4 -c copy -movflags frag_keyframe",
    "index-first.mp4": "-i @plain.mp4 -c copy -movflags faststart",
    "no-last-duration.mp4": "-i @plain.mp4 -c copy -use_editlist 0 -bsf:v "
                            r"setts=pts=PTS:dts=DTS:duration=if(eq(N\,47)\,0\,DURATION)",
    "trimmed.mp4": "-ss 2.15 -i @plain.mp4 -c copy",
    "open-gop.mp4": f"{pattern()} {H264}:open-gop=1",
    "deep-open-gop.mp4": f"{pattern('64x48', 60)} -c:v libx264 -x264-params keyint=12:open-gop=1",
    "trimmed-open-gop.mp4": "-ss 1.15 -i @deep-open-gop.mp4 -t 3.5 -c copy",
    "times-out-of-order.mp4": "-i @plain.mp4 -c copy -bsf:v "
                              r"setts=pts=PTS+if(eq(mod(N\,12)\,3)\,1400\,0):dts=DTS",
    "from-open-gop.mkv": "-i @open-gop.mp4 -ss 0.9 -c copy",
    "before-key-frame.mkv": "-i @plain.mp4 -ss 0.5 -c copy -copyinkf",
    "plain.ts": "-i @plain.mp4 -c copy",
    "plain.mkv": "-i @plain.mp4 -c copy",
    "plain.flv": "-i @plain.mp4 -c copy",
    "bare.h264": "-i @plain.mp4 -c copy",
    "no-order-times.mp4": "-r 10 -i @bare.h264 -c copy",
    "joined.ts": joined("plain.ts", "plain.ts"),
    "later.ts": "-i @plain.mp4 -c copy -output_ts_offset 8",
    "gap.ts": joined("plain.ts", "later.ts"),
    "much-later.ts": "-i @plain.mp4 -c copy -output_ts_offset 60",
    "long-gap.ts": joined("plain.ts", "much-later.ts"),
    "larger.ts": f"{pattern('320x192', 24)} {H264}",
    "two-sizes.ts": joined("plain.ts", "larger.ts", "plain.ts"),
    "monochrome.ts": f"{pattern()} {H264} -pix_fmt gray",
    "monochrome.mp4": "-i @monochrome.ts -c copy",
    "then-monochrome.ts": joined("plain.ts", "monochrome.ts"),
    "full-range.ts": "-i @full-range.mp4 -c copy",
    "then-untagged.ts": joined("full-range.ts", "later.ts"),
    "lossless.mp4": f"{pattern(frames=6)} -c:v libx264 -qp 0 -preset ultrafast",
    "full-range.mp4": f"{pattern()} {H264} -pix_fmt yuvj420p",
    "cropped.mp4": f"{pattern()} {H264}:crop-rect=6,4,2,8",
    "intra-refresh.mp4": f"{pattern()} {H264}:intra-refresh=1:ref=1:bframes=0",
    "interlaced.mp4": f"{pattern()} {H264}:interlaced=1",
    "interlaced-turned.mp4": lambda: with_matrix("interlaced.mp4", 0, 1, -1, 0),
    "turned.mp4": lambda: with_matrix("plain.mp4", 0, 1, -1, 0),
    "variable-rate.mkv": f"{pattern()} -vf setpts=PTS+N*N/4 -fps_mode passthrough {H264}",
    "long-sound.mp4": "-i @plain.mp4 -f lavfi -i sine=d=24:r=8000 -c:v copy -c:a aac",
    "late-video.mkv": "-itsoffset 1.5 -i @plain.mp4 -f lavfi -i sine=d=2 -c:v copy -c:a flac",
    "thumbnail-first.mkv": f"{pattern('64x48', 1)} -i @plain.mp4 -map 0 -map 1 -c:v:0 mjpeg "
                           "-c:v:1 copy -disposition:0 0 -disposition:1 default",
    "hevc.mp4": f"{pattern()} {HEVC}",
    "hevc.ts": "-i @hevc.mp4 -c copy",
    "two-sizes-hevc.ts": joined("hevc.ts", "larger-hevc.ts", "hevc.ts"),
    "hevc-from-open-gop.mkv": "-i @hevc.mp4 -ss 0.7 -c copy",
    "hevc-layers.mp4": f"{pattern()} {HEVC}:temporal-layers=2",
    "hevc-pq.mp4": f"{pattern()} {HEVC}:max-cll=4000,400 {HDR.format('smpte2084')}",
    "vp9.webm": f"{pattern()} {VP9}",
    "vp9-odd.webm": f"{pattern('428x240', 14)} -vf scale=427:240 {VP9}",
    "declares-alpha.webm": "-i @vp9.webm -c copy -metadata:s:v alpha_mode=1",
    "vp8.webm": f"{pattern()} {VP8}",
    "two-sizes-vp8.webm": "-f concat -i @vp8-list.txt -c copy",
    "two-sizes-vp9.webm": "-f concat -i @vp9-list.txt -c copy",
    "av1.mkv": f"{pattern('64x48', 24)} -c:v libaom-av1 -cpu-used 8 -g 12",
    "h264.avi": "-r 10 -i @bare.h264 -c copy",
    "mpeg4.avi": f"{pattern()} -c:v mpeg4 -bf 2",
    "mpeg2.mpg": f"{pattern()} -c:v mpeg2video -bf 2 -r 25 -vf setpts=N/25/TB -f vob",
    "bare.mjpeg": f"{pattern(frames=6)} -pix_fmt yuvj420p",
    "mjpeg.avi": f"{pattern(frames=12)} -c:v mjpeg -pix_fmt yuvj420p",
    "mjpeg.mov": "-i @mjpeg.avi -c copy -movflags faststart",
    "i420.avi": f"{pattern('34x18', 6)} -c:v rawvideo",
    "gray.avi": f"{pattern('34x18', 6)} -c:v rawvideo -pix_fmt gray",
    "paletted.avi": f"{pattern('34x18', 6)} -c:v rawvideo -pix_fmt pal8",
    "padded.avi": f"{pattern('34x18', 6)} -vf format=bgra,lut=a=0 -c:v rawvideo",
    "run.ppm": f"{pattern('34x18', 6)} -f image2pipe -c:v ppm",
    "run.png": f"{pattern('34x18', 6)} -f image2pipe -c:v png",
    "multipart.mjpg": "-i @mjpeg.avi -c copy -f mpjpeg",
    "ffv1.nut": f"{pattern('64x48', 30)} -c:v ffv1",
    "full-range.y4m": f"{pattern('34x18', 6)} -vf scale=out_range=full -color_range pc",
    "mono.y4m": f"{pattern('34x18', 6)} -pix_fmt gray",
}
# These are for cases of their own.
OTHERS = {
    "unknown-size.mkv": "-i @mjpeg.avi -c copy -live 1",
    "cover.mp3": f"-f lavfi -i sine=d=1 {pattern('64x48', 1)} -map 0 -map 1 -c:v mjpeg "
                 "-disposition:v attached_pic",
    "alpha.webm": f"{pattern(frames=3)} -vf format=yuva420p,lut=a=0 {VP9}",
    "hlg.mp4": f"{pattern(frames=3)} {HEVC} {HDR.format('arib-std-b67')}",
    "wide-pixels.mp4": "-i @plain.mp4 -c copy -aspect 32:9",
    "closed-gop-hevc.mp4": f"{pattern(frames=18)} {HEVC}:open-gop=0",
    "larger-hevc.ts": f"{pattern('320x192', 6)} {HEVC}:bframes=0",
    "hevc-list.txt": listed("larger-hevc.ts", "hevc.ts"),
    "two-sizes-hevc.mp4": "-f concat -i @hevc-list.txt -c copy",
    "stale-header-hevc.mp4": "-ss 2 -i @two-sizes-hevc.mp4 -c copy",
    "larger-vp8.webm": f"{pattern('320x192', 6)} {VP8}",
    "larger-vp9.webm": f"{pattern('320x192', 6)} {VP9}",
    "vp8-list.txt": listed("vp8.webm", "larger-vp8.webm", "vp8.webm"),
    "vp9-list.txt": listed("vp9.webm", "larger-vp9.webm", "vp9.webm"),
    "phone-size.mp4": f"{pattern('640x360', 80)} {H264}",
}


def ffmpeg(*arguments):
    if not shutil.which("ffmpeg"):
        raise Skip("FFmpeg's program is not installed")
    result = subprocess.run(["ffmpeg", "-nostdin", "-y", *arguments], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return result


def _kept(name, make):
    """Suites that run at once take turns at making a file."""
    target = FOLDER / name
    if not target.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with open(FOLDER / f".{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not target.exists():
                make(unfinished := FOLDER / f".{name}")
                unfinished.rename(target)
    return target


def path(name, recipe=None):
    if (FOLDER / name).exists():
        return FOLDER / name
    recipe = recipe or (RECIPES | OTHERS)[name]
    if callable(recipe):
        return _kept(name, lambda to: to.write_bytes(recipe()))
    return _kept(name, lambda to: ffmpeg(
        *(path(word[1:]) if word[0] == "@" else word for word in recipe.split()), to))


def reference(name):
    """The frames of a file, as arrays, and their times."""
    def make(to):
        result = ffmpeg("-flags", "unaligned", "-i", path(name), "-fps_mode", "passthrough",
                        "-noautoscale", "-vf", TO_GRAY, "-f", "rawvideo", "-")
        found = re.findall(r"pts_time:(\S+) .* s:(\d+)x(\d+)", result.stderr.decode())
        np.savez_compressed(to, np.frombuffer(result.stdout, np.uint8), np.array(found, float))

    with np.load(_kept(f"{name}.npz", make)) as stored:
        pixels, facts = stored.values()
    shapes = facts[:, :0:-1].astype(int)
    parts = np.split(pixels, np.cumsum(shapes.prod(1)))
    return [part.reshape(shape) for part, shape in zip(parts, shapes)], facts[:, 0]


def pixel_formats():
    """For each format that FFmpeg can both make and read, the files of a 38x22 picture and of
    FFmpeg's RGB for it. One run makes all of a kind, since the program is slow to start."""
    source = "-f lavfi -i nullsrc=s=38x22,format=gbrap,geq=r=20+6*X:g=9+Y+6*X:b=99+2*X:a=255"

    def make(to):
        names = re.findall(r"^IO... (\w+) +\d", ffmpeg("-pix_fmts").stdout.decode(), re.M)
        outputs, inputs, conversions = [], [], []
        for number, name in enumerate(names):
            outputs += [*f"-frames:v 1 -f rawvideo -pix_fmt {name}".split(), to / f"{name}.raw"]
            inputs += [*f"-f rawvideo -s 38x22 -pix_fmt {name} -i".split(), to / f"{name}.raw"]
            conversions += [*f"-map {number} -sws_flags neighbor+accurate_rnd+full_chroma_int "
                            "-pix_fmt rgb24".split(), to / f"{name}.rgb"]
        to.mkdir(exist_ok=True)
        ffmpeg(*source.split(), *outputs)
        ffmpeg(*inputs, *conversions)

    return {raw.stem: (raw, raw.with_suffix(".rgb"))
            for raw in sorted(_kept("pixel-formats", make).glob("*.raw"))}
