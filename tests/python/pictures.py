# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pictures, animations and stacks of pages."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np

import common
from common import BARS, MEDIA
from cudagrayscale import VideoError, convert, frames
from support import DEVICE, raises, random_rgb, read, read_frames, to_numpy, warns

Image, ImageOps = common.need_module("PIL.Image"), common.need_module("PIL.ImageOps")
RGB, DEEP = random_rgb((21, 34, 3), "uint8"), random_rgb((21, 34, 4), "uint16")


def saved(array, kind, mode=None, **options):
    picture, file = Image.fromarray(array), io.BytesIO()
    (picture.convert(mode) if mode else picture).save(file, kind, **options)
    return file


def test_kinds_of_picture_whole_and_cut_short():
    for kind, mode, options in [
            ("BMP", "RGB", {}), ("TGA", "RGB", {}), ("TGA", "P", {}), ("PPM", "RGB", {}),
            ("PNG", "P", {}), ("PNG", "1", {}), ("PNG", "LA", {}), ("GIF", "P", {}),
            ("WEBP", "RGB", {}), ("JPEG2000", "RGB", {}), ("JPEG", "CMYK", {}),
            ("JPEG", "RGB", {"progressive": True}), ("JPEG", "RGB", {}), ("TIFF", "RGB", {}),
            ("TIFF", "1", {"compression": "group4"}), ("TIFF", "RGB", {"compression": "jpeg"})]:
        file = saved(RGB, kind, mode, **options)
        expected = convert(np.asarray(Image.open(file).convert("RGB")), weights="bt601")
        [frame] = read_frames(file, weights="bt601")
        assert np.array_equal(to_numpy(frame), expected) and frame.time == 0, (kind, mode)
        with raises(VideoError, "^The BytesIO: "), warns(None):
            read(io.BytesIO(file.getvalue()[:len(file.getvalue()) * 2 // 3]))


def test_a_jpeg_gives_its_own_luma():
    photo = Image.open(file := saved(RGB, "JPEG"))
    photo.draft("L", photo.size)
    luma = np.asarray(photo)
    assert np.array_equal(read(file), [luma])
    assert not np.array_equal(read(file, weights="bt601"), [luma])


def test_a_jpeg_may_lack_its_end_marker_but_no_more():
    for progressive in False, True:
        data = saved(RGB, "JPEG", progressive=progressive).getvalue()
        for missing in 1, 2:
            assert np.array_equal(read(io.BytesIO(data[:-missing])), read(io.BytesIO(data)))
        with raises(VideoError, "cut short"):
            read(io.BytesIO(data[:-30]))
        with warns("cut short"):
            assert len(read(io.BytesIO(data[:-30]), tolerant=True)) == 1


def test_the_extras_of_a_photo_are_left_out():
    photo, preview = ((MEDIA / name).read_bytes() for name in ("tall.jpg", "gray.jpg"))
    indexed = saved(RGB, "MPO", save_all=True, append_images=[Image.fromarray(RGB)]).getvalue()
    for name, data, count in [
            ("a.jpg", photo * 2, 1), ("a", photo + preview, 1), ("a", indexed, 1),
            ("a.mjpeg", photo * 2, 2), ("a", photo * 9, 9)]:
        Path(name).write_bytes(data)
        assert len(read(name)) == count, (name, count)


def test_every_orientation():
    for kind in "JPEG", "PNG", "WEBP", "TIFF":
        [plain] = read(saved(RGB, kind))
        for orientation in range(1, 9):
            expected = Image.fromarray(plain)
            expected.getexif()[274] = orientation
            file = saved(RGB, kind, exif=expected.getexif().tobytes())
            assert np.array_equal(read(file), [np.asarray(ImageOps.exif_transpose(expected))]), (
                kind, orientation)


def test_a_transparent_colour_is_flattened():
    gray = np.array([[10, 20]], "uint8")
    for mode, colour in ("L", 10), ("P", 10), ("RGB", (10, 10, 10)):
        assert read(saved(gray, "PNG", mode, transparency=colour))[0].tolist() == [[255, 20]], mode
    deep = png(np.array([[[990], [1980]]]), b"tRNS" + struct.pack(">H", 990))
    assert read(deep, dtype="uint16")[0].tolist() == [[65535, 1980]]


def test_stacks_and_animations():
    first, *others = (np.full((16, 32), level, "uint8") for level in (10, 100, 200))
    for kind, options, times in [
            ("TIFF", {}, [0, 0.04, 0.08]), ("GIF", {}, [0, 0.1, 0.2]),
            *((kind, {"duration": [50, 200, 70], "lossless": True}, [0, 0.05, 0.25])
              for kind in ("GIF", "PNG", "WEBP"))]:
        file = saved(first, kind, save_all=True, append_images=list(map(Image.fromarray, others)),
                     **options)
        for every in 1, 2:
            found = read_frames([file, file], every=every)
            assert [(to_numpy(frame)[0, 0], frame.number, frame.time) for frame in found] == 2 * [
                *zip((10, 100, 200), range(3), times)][::every], (kind, found)
        with frames(file, device=DEVICE) as reader:
            next(reader)
        assert list(reader) == []
        with raises(VideoError, "^The BytesIO: "), warns(None):
            read(io.BytesIO(file.getvalue()[:len(file.getvalue()) * 4 // 5]))


def tiff(pages, order="<", is_big=False, photometric=None):
    """Pillow writes neither deep colour nor, in all versions, BigTIFF."""
    pointer, count = ("Q", "Q") if is_big else ("I", "H")
    data = bytearray({"<": b"II", ">": b"MM"}[order] + (
        struct.pack(f"{order}3H", 43, 8, 0) if is_big else struct.pack(f"{order}H", 42)))
    size = struct.calcsize(pointer)
    for page in pages:
        height, width, channels = page.shape
        pixels = page.astype(page.dtype.newbyteorder(order)).tobytes()
        start = len(data) + size
        tags = {256: width, 257: height, 258: 8 * page.itemsize, 273: start, 277: channels,
                262: (2 if channels > 1 else 1) if photometric is None else photometric,
                279: len(pixels), **({338: 2} if channels == 4 else {})}
        data += struct.pack(order + pointer, start + len(pixels)) + pixels
        data += struct.pack(order + count, len(tags))
        for tag in sorted(tags):
            data += struct.pack(f"{order}2H{pointer}I{size - 4}x", tag, 4, 1, tags[tag])
    return io.BytesIO(data + bytes(size))


def png(array, *chunks):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, channels = array.shape
    header = struct.pack(">2I5B", width, height, 16, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in array)
    return io.BytesIO(b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, (b"IHDR" + header, *chunks, b"IDAT" + zlib.compress(rows), b"IEND"))))


def test_deep_pictures_keep_all_their_bits():
    for channels in 1, 3, 4:
        pages = [DEEP[..., :channels].copy(), DEEP[::-1, :, :channels].copy()]
        expected = [convert(page) for page in pages]
        for file in tiff(pages), tiff(pages, ">"), tiff(pages, is_big=True):
            assert np.array_equal(read(file, dtype="uint16"), expected), channels
        assert np.array_equal(read(png(pages[0]), dtype="uint16"), expected[:1]), channels
    ppm = io.BytesIO(b"P6 34 21 65535\n" + DEEP[..., :3].astype(">u2").tobytes())
    assert np.array_equal(read(ppm, dtype="uint16")[0], convert(DEEP[..., :3].copy()))
    assert np.array_equal(read(tiff([DEEP[..., :1]], photometric=0), dtype="uint16")[0],
                          ~DEEP[..., 0])


def test_float_is_kept_and_an_unknown_white_is_refused():
    floats = random_rgb((5, 7), "float32") * 9 - 3
    assert np.array_equal(read(saved(floats, "TIFF"), dtype="float32"), [floats])
    with raises(VideoError, "signed or have 32 bits"):
        read(saved(floats.astype("int32"), "TIFF"))


def test_a_list_keeps_its_order():
    files = [saved(np.full((9, 9 + 999 * (level % 3)), level, "uint8"), "PNG")
             for level in range(200)]
    found = read_frames([*files[:99], MEDIA / "rgb.png", MEDIA / "vp8.webm", *files[99:]])
    assert [frame.source for frame in found] == [*range(100), *[100] * 5, *range(101, 202)]
    assert [to_numpy(frame)[0, 0] for frame in found[:99] + found[105:]] == list(range(200))
    assert to_numpy(found[99])[0, ::32].tolist() == BARS


def test_the_keywords_mean_what_they_do_for_convert():
    for keywords in [{"transfer": "srgb"}, {"transfer": "linear", "dtype": "float16"},
                     {"size": (9, 30), "add_borders": True, "video_direction": "90l"},
                     {"custom_weights": np.array([1, 0, 0]), "gain": np.float32(2), "crop_top": 3}]:
        assert np.array_equal(read(saved(RGB, "PNG"), **keywords), [convert(RGB, **keywords)])


common.main(common.tests_in(globals()))
