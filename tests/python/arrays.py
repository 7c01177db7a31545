# SPDX-License-Identifier: LGPL-2.1-or-later
"""convert, with arrays on the host."""

import concurrent.futures
import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import common
from cudagrayscale import convert
from support import DTYPES, Bfloat, OnlyDlpack, expect_gray, random_rgb, raises


def test_every_pair_of_dtypes():
    for source, result, channels in itertools.product(DTYPES, DTYPES, (3, 4)):
        rgb = random_rgb((37, 333, channels), source)
        out = np.empty((37, 333), result)
        assert convert(rgb, out=out) is out
        expect_gray(out, rgb)


def test_the_result_is_like_the_input():
    for dtype in DTYPES:
        gray = convert(rgb := random_rgb((5, 7, 3), dtype))
        assert type(gray) is np.ndarray and gray.dtype == dtype and gray.flags.c_contiguous
        expect_gray(gray, rgb)
    assert convert(np.uint8([[[255, 0, 0], [0, 255, 0], [0, 0, 255]]])).tolist() == [[76, 150, 29]]


def test_bytes_are_rounded_exactly_and_ties_go_up():
    rgb = random_rgb((1000, 1000, 3), "uint8")
    sums = rgb @ np.array([2989, 5870, 1140])
    assert (sums % 10000 == 5000).any()
    assert np.array_equal(convert(rgb), (sums + 5000) // 10000)


def test_the_order_of_opencv_and_of_a_screenshot():
    assert convert(np.uint8([[[0, 0, 255]]]), order="bgr") == 76
    assert convert(np.uint8([[[0, 0, 255, 0]]]), order="bgrx") == 76
    assert convert(np.float32([[[np.nan, 0, 0, 1]]]), order="xbgr") == np.float32(0.2989)


def test_bfloat16_rounds_to_nearest_and_ties_to_even():
    floats = np.uint32([0x3f808000, 0x3f818000, 0x3f808001, 0x3f817fff, 0xbf808001, 0x7f7fffff,
                        0x7f800000, 0x7fffffff, 0xffffffff, 0x00018000] * 10).view(np.float32)[None]
    bits = np.empty(floats.shape, np.uint16)
    convert(floats, out=Bfloat(bits), channel_axis=None)
    assert bits[0].tolist() == [0x3f80, 0x3f82, 0x3f81, 0x3f81, 0xbf81, 0x7f80, 0x7f80, 0x7fff,
                                0x7fff, 0x0002] * 10


def test_any_view_is_read():
    for dtype in DTYPES:
        rgb, rgba = (random_rgb((2, 3, 41, 70, channels), dtype) for channels in (3, 4))
        planes = np.moveaxis(random_rgb((2, 3, 41, 70), dtype), 1, -1)
        frozen = rgb.copy()
        frozen.flags.writeable = False
        for view in (rgb, rgb[..., 3:9, 5:66, :], rgb[..., ::-1, :, :], rgb[..., ::-1, :],
                     rgb[..., ::-1], rgb[::-1, ::2], rgb[..., ::3, ::2, :], rgb.swapaxes(0, 1),
                     rgb.swapaxes(2, 3), rgb[..., :1, :], rgb[..., :1, :, :], rgb[:, None],
                     rgba[..., :3], rgba[..., 1:], rgba[..., ::-1], planes, planes[..., ::-1],
                     np.asfortranarray(rgba), np.broadcast_to(rgb[0, 0, 0], (9, 70, 3)), frozen,
                     np.broadcast_to(rgb[0, 0, :, :, :1], (41, 70, 3))):
            expect_gray(convert(view), view)


def test_any_view_is_written_and_nothing_else():
    rgb = random_rgb((3, 20, 30, 3), "uint8")
    for part in np.s_[:, 1:21, 2:32], np.s_[::-1, 19::-1, :30], np.s_[:, :20, 1:61:2]:
        whole = np.full((3, 22, 64), 7, np.uint8)
        expect_gray(convert(rgb, out=whole[part]), rgb)
        whole[part] = 7
        assert (whole == 7).all()


def test_out_may_overlap_the_input():
    rgb = random_rgb((300, 400, 3), "uint8")
    before = rgb.copy()
    expect_gray(convert(rgb, out=rgb.ravel()[1000:121000].reshape(300, 400)), before)


def test_arrays_beyond_the_size_of_a_frame():
    for shape in (70000, 3, 3), (2, 140000, 3), (3000, 28, 28, 3):
        expect_gray(convert(rgb := random_rgb(shape, "uint8")), rgb)


def test_an_empty_array_gives_an_empty_one():
    assert convert(np.empty((0, 4, 4, 3), np.uint8)).shape == (0, 4, 4)
    convert(OnlyDlpack(np.empty((2, 0, 3), np.uint8)), out=OnlyDlpack(np.empty((2, 0), np.uint8)))


def test_every_second_frame_of_each_clip_needs_no_copy():
    rgb, gray = random_rgb((4, 9, 6, 8, 3), "uint8")[:, ::2], np.empty((4, 5, 6, 8), np.uint8)
    convert(OnlyDlpack(rgb), out=OnlyDlpack(gray))
    expect_gray(gray, rgb)


def test_keywords():
    rgba = random_rgb((9, 50, 4), "float32")
    expect_gray(convert(rgba, weights="bt709", gain=4.4, offset=-2, background="black"), rgba,
                (0.2126, 0.7152, 0.0722), 4.4, -2, "black")
    expect_gray(convert(rgba, custom_weights=[-1, 2, 0.5], background="none", n_threads=1), rgba,
                (-1, 2, 0.5), background="none")
    assert convert(np.full((1, 1, 3), 4095, np.uint16), input_bits=12) == 65535


def test_custom_weights_round_to_four_decimals():
    primaries = np.eye(3, dtype=np.float32)[None]
    gray = convert(primaries, custom_weights=(0.12346, -0.12346, 0.99994))
    assert np.array_equal(gray[0], np.float32([0.1235, -0.1235, 0.9999])), gray


def test_each_keyword_has_the_limits_of_its_property():
    rgb = np.zeros((1, 1, 3), np.uint16)
    for name, inside, outside in [
            ("custom_weights", [(3, -3, 0)], [(3.001, 0, 0), (0, 0, -3.001), (0, 0, 0, 0)]),
            ("gain", [1e6, -1e6], [1.01e6, -1.01e6]), ("offset", [1e6, -1e6], [1.01e6, -1.01e6]),
            ("input_bits", [0, 8, 16], [-1, 7, 17]), ("n_threads", [0, 2**31 - 1], [-1, 2**31])]:
        for value in inside:
            convert(rgb, **{name: value})
        for value in outside:
            with raises(ValueError, f"^{name} "):
                convert(rgb, **{name: value})


def test_no_keyword_outlasts_its_call():
    rgb = random_rgb((4, 9, 3), "uint8")
    convert(rgb, custom_weights=(1, 0, 0), gain=2, offset=1)
    expect_gray(convert(rgb), rgb)


def test_each_name_gives_the_bytes_of_the_element():
    rgba = random_rgb((16, 64, 4), "uint8")
    rgba.tofile("in.raw")
    for name, choices in (("weights", "auto ntsc bt601 bt709 bt2020 opencv average custom"),
                          ("background", "white black none")):
        for value in choices.split():
            common.launch("filesrc location=in.raw ! video/x-raw,format=RGBA,width=64,height=16 ! "
                          f"cudagrayscale {name}={value} ! video/x-raw,format=GRAY16_LE ! "
                          "filesink location=out.raw")
            gray = convert(rgba, out=np.empty((16, 64), np.uint16), **{name: value})
            assert gray.tobytes() == Path("out.raw").read_bytes(), value


def test_each_shape_gives_the_bytes_of_the_element():
    for format_, keywords in [
            ("BGRx", {"crop_left": 3, "crop_top": 5, "video_direction": "90r"}),
            ("ARGB", {"transfer": "srgb", "video_direction": "180", "crop_bottom": 2}),
            ("GBR", {"transfer": "linear"}), ("RGB", {"input_range": "limited"}),
            ("GRAY8", {"input_range": "limited", "video_direction": "ur-ll"})]:
        planes = format_ == "GBR"
        channels = 1 if format_ == "GRAY8" else len(format_)
        array = random_rgb((3, 16, 64) if planes else (16, 64, channels), "uint8")
        array.tofile("in.raw")
        layout = ({"channel_axis": 0} if planes else {} if channels == 1
                  else {"order": format_.lower()})
        properties = " ".join(f"{key.replace('_', '-')}={value}" for key, value in keywords.items())
        for (height, width), borders in ((10, 12), False), ((40, 100), True):
            common.launch(
                f"filesrc location=in.raw ! video/x-raw,format={format_},width=64,height=16 ! "
                f"cudagrayscale resize=area add-borders={borders} {properties} ! video/x-raw,"
                f"format=GRAY_F32LE,width={width},height={height},pixel-aspect-ratio=1/1 ! "
                "filesink location=out.raw")
            gray = convert(array[[2, 0, 1]] if planes else array, dtype="float32",
                           size=(height, width), add_borders=borders, **layout, **keywords)
            assert gray.tobytes() == Path("out.raw").read_bytes(), (format_, borders)


def test_an_unknown_library_needs_only_dlpack():
    rgb, gray = random_rgb((4, 9, 3), "uint8"), np.empty((4, 9), np.float32)
    out = OnlyDlpack(gray)
    assert convert(OnlyDlpack(rgb), out=out) is out
    expect_gray(gray, rgb)


def test_a_subclass_and_an_array_for_gain():
    class Mixed(np.ndarray, type("Mixin", (), {})):
        pass

    rgb = random_rgb((4, 9, 3), "float32")
    expect_gray(convert(rgb.view(Mixed), gain=np.array(2.0)), rgb, gain=2)


def test_bad_input_is_named():
    rgb, frozen = random_rgb((4, 5, 3), "uint8"), np.empty((4, 5), np.uint8)
    frozen.flags.writeable = False
    for kind, words, array, keywords in [
            (TypeError, "rgb must be an array with DLPack, not a list", rgb.tolist(), {}),
            (TypeError, "dtype of rgb", rgb.astype(float), {}),
            (TypeError, "dtype of rgb", rgb.astype(np.int16), {}),
            (TypeError, "dtype of rgb", OnlyDlpack(rgb.astype(int)), {"out": rgb[..., 0]}),
            (TypeError, "byte order", rgb.astype(">u2"), {}),
            (TypeError, "dtype of out", rgb, {"out": np.empty((4, 5))}),
            (ValueError, r"channel_axis=-1.* not \(3, 4, 5\)", rgb.transpose(2, 0, 1), {}),
            (ValueError, r"shape of rgb .* not \(5, 3\)", rgb[0], {}),
            (ValueError, r"shape of rgb .* not \(0,\)", rgb[0, 0, :0], {}),
            (ValueError, r"shape of out .* not \(5, 4\)", rgb, {"out": np.empty((5, 4), "uint8")}),
            (ValueError, "shape of out", OnlyDlpack(rgb), {"out": OnlyDlpack(rgb[0])}),
            (ValueError, "out cannot be written", rgb, {"out": frozen}),
            (ValueError, "weights must be one of .*'bt7'", rgb, {"weights": "bt7"}),
            (ValueError, "custom_weights", rgb, {"custom_weights": (1, 2)}),
            (ValueError, "custom_weights", rgb, {"custom_weights": (1, 2, float("nan"))}),
            (ValueError, "gain", rgb, {"gain": float("nan")}),
            (ValueError, "input_bits", rgb, {"input_bits": 3}),
            (TypeError, "pin_input", rgb, {"pin_input": True}),
            (TypeError, "auto_contrast", rgb, {"auto_contrast": "false"}),
            (TypeError, "wieghts", rgb, {"wieghts": "ntsc"})]:
        with raises(kind, words):
            convert(array, **keywords)


def test_ctrl_c_while_a_keyword_is_read_is_not_taken_for_a_bad_value():
    class Interrupted:
        def __str__(self):
            raise KeyboardInterrupt("now")

    with raises(KeyboardInterrupt, "now"):
        convert(np.zeros((4, 5, 3), np.uint8), weights=Interrupted())


def test_a_bad_shape_names_its_keyword_and_nothing_is_written():
    rgb, out = random_rgb((2, 4, 5, 3), "uint8"), np.full((2, 4, 5), 7, np.uint8)
    for kind, words, keywords in [
            (ValueError, "channel_axis=4", {"channel_axis": 4}),
            (ValueError, "channel_axis=-5", {"channel_axis": -5}),
            (ValueError, "channel_axis=0.* 1, 3 or 4", {"channel_axis": 0}),
            (ValueError, f"channel_axis={2**70}", {"channel_axis": 2**70}),
            (TypeError, "channel_axis must", {"channel_axis": "last"}),
            (ValueError, "order must be one of", {"order": "grb"}),
            (ValueError, "order must be one of", {"order": ""}),
            (ValueError, "order='bgrx' names 4", {"order": "bgrx"}),
            (ValueError, "order='bgr' names 3", {"order": "bgr", "channel_axis": None}),
            (ValueError, "size must be", {"size": 84}),
            (ValueError, "size must be", {"size": (0, 5)}),
            (ValueError, "size must be", {"size": (4.5, 5)}),
            (ValueError, "dtype must be", {"dtype": "float64"}),
            (ValueError, "crop_top=4.*nothing is left", {"crop_top": 4}),
            (ValueError, "crop_left=2.*nothing is left",
             {"crop_left": 2, "crop_right": 2, "video_direction": "90r", "size": (4, 5)}),
            (ValueError, "crop_top must be", {"crop_top": -10**9}),
            (ValueError, "video_direction must be", {"video_direction": "left"})]:
        for target in None, out:
            with raises(kind, words):
                convert(rgb, target, **keywords)
    for words, keywords in [(r"\(2, 4, 5, 1\).*keepdims", {"keepdims": True}),
                            (r"\(2, 3, 3\).*size", {"size": (3, 3)}),
                            (r"\(2, 5, 4\).*video_direction", {"video_direction": "90l"}),
                            (r"\(2, 3, 5\).*crop", {"crop_top": 1}),
                            ("dtype is float32, but out", {"dtype": "float32"})]:
        with raises(ValueError, words):
            convert(rgb, out, **keywords)
    with raises(ValueError, "size, video_direction or auto_contrast.* 32768"):
        convert(np.zeros((1, 40000), np.uint8), out[0], channel_axis=None, size=(4, 5))
    assert (out == 7).all()


def test_threads_convert_at_once():
    pictures = [random_rgb((700 + 10 * i, 1000, 3), "uint8") for i in range(4)] * 5
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for rgb, gray in zip(pictures, pool.map(convert, pictures)):
            expect_gray(gray[::50], rgb[::50])


def test_a_forked_child_converts():
    gray = convert(rgb := random_rgb((1080, 1920, 3), "uint8"))
    if not (child := os.fork()):
        os._exit(int((convert(rgb) != gray).any()))
    assert os.waitpid(child, 0)[1] == 0


def test_the_manual():
    exec(common.manual_block("convert(rgb, out="), names := {})
    assert names["gray"].shape == (2, 480, 640) and (names["gray"] == 54).all()
    exec(common.manual_block("channel_axis=-3"), names)


def test_no_other_library_is_imported():
    names = subprocess.check_output(
        [sys.executable, "-c", "import sys, cudagrayscale; print(*sys.modules)"], text=True)
    assert not {"numpy", "torch", "cupy", "jax", "gi"} & set(names.split())


common.main(common.tests_in(globals()))
