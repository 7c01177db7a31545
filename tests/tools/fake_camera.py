# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plays a pipeline that starts with aravissrc, on the Fake camera and no other.

    fake_camera.py PIPELINE [WIDTH HEIGHT [FRAME [FORMAT...]]]

With FRAME, the camera sends that file. It then offers only Mono8 and each FORMAT, which by
default are Mono12 and Mono12Packed.
"""

import ctypes
import re
import sys
from ctypes import byref, c_char_p, c_uint32, c_uint64, c_void_p
from pathlib import Path

NULL, PLAYING, EOS, ERROR = 1, 4, 1, 2
CODES = {"Mono12": 0x01100005, "Mono12Packed": 0x010c0006, "YUV422Packed": 0x0210001f}

aravis = ctypes.CDLL("libaravis-0.8.so.0")
gst = ctypes.CDLL("libgstreamer-1.0.so.0")


class GError(ctypes.Structure):
    _fields_ = [("domain", c_uint32), ("code", ctypes.c_int), ("message", c_char_p)]


def pointer(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def leave_only_the_fake_interface():
    aravis.arv_get_interface_id.restype = c_char_p
    for index in range(aravis.arv_get_n_interfaces()):
        aravis.arv_disable_interface(aravis.arv_get_interface_id(index))
    aravis.arv_enable_interface(b"Fake")


def offer(formats):
    size = ctypes.c_size_t()
    text = pointer(aravis.arv_fake_camera_get_genicam_xml,
                   pointer(aravis.arv_fake_camera_new, b"1"), byref(size))
    entries = "".join(f'<EnumEntry Name="{name}"><Value>{CODES[name]}</Value></EnumEntry>'
                      for name in formats)
    xml = ctypes.string_at(text, size.value).decode()
    for names, replacement in (("Bayer...|RGB8", ""), ("Mono16", entries)):
        xml = re.sub(f'(?s)<EnumEntry Name="({names})".*?</EnumEntry>', replacement, xml)
    Path("camera.xml").write_text(xml)
    aravis.arv_set_fake_camera_genicam_filename(b"camera.xml")


@ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint32, c_uint32, c_uint32)
def fill(buffer, _data, _exposure, _gain, pixel_format):
    frame = Path(sys.argv[4]).read_bytes()
    bits = pixel_format >> 16 & 0xff
    assert 8 * len(frame) == int(sys.argv[2]) * int(sys.argv[3]) * bits, hex(pixel_format)
    ctypes.memmove(pointer(aravis.arv_buffer_get_data, c_void_p(buffer), None), frame, len(frame))


def main(description, width=None, height=None, frame=None, *formats):
    # This comes before anything that could look for a camera.
    leave_only_the_fake_interface()
    if frame:
        offer(formats or ["Mono12", "Mono12Packed"])
    gst.gst_init(None, None)
    description = description.replace("aravissrc", "aravissrc name=source camera-name=Fake_1")
    pipeline = pointer(gst.gst_parse_launch, description.encode(), None)
    camera = c_void_p()
    gst.g_object_get(pointer(gst.gst_bin_get_by_name, pipeline, b"source"), b"camera",
                     byref(camera), None)
    if width:
        aravis.arv_camera_set_region(camera, 0, 0, int(width), int(height), None)
    if frame:
        device = pointer(aravis.arv_camera_get_device, camera)
        aravis.arv_fake_camera_set_fill_pattern(
            pointer(aravis.arv_fake_device_get_fake_camera, device), fill, None)

    bus = pointer(gst.gst_element_get_bus, pipeline)
    assert gst.gst_element_set_state(pipeline, PLAYING), "the pipeline did not start"
    ended = pointer(gst.gst_bus_timed_pop_filtered, bus, c_uint64(30 * 10**9), EOS | ERROR)
    gst.gst_element_set_state(pipeline, NULL)
    assert ended, "the stream did not end"
    # Unlike EOS, an error has a field for its cause.
    details = pointer(gst.gst_message_get_structure, ended)
    if details and gst.gst_structure_has_field(details, b"gerror"):
        error = ctypes.POINTER(GError)()
        gst.gst_message_parse_error(ended, byref(error), None)
        sys.exit(error.contents.message.decode())


if __name__ == "__main__":
    main(*sys.argv[1:])
