# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases on which a release and the current tree must agree. The release must pass each."""

import itertools
import re
from dataclasses import dataclass, field

CUDA = "memory:CUDAMemory"
ELEMENTS = "cudaupload jpegenc jpegdec pngenc vp8enc x264enc compositor videocrop"
INTERLACED, TOP_FIELD = 1 << 20, 1 << 21 | 1 << 23
INTERLEAVED = ",interlace-mode=interleaved"
# Names that a later build may take, although the running GStreamer may not know them.
FUTURE = ["RGB_F16LE", "RGBA_F16LE", "RGBP_F16LE", "GRAY_F16LE", "GRAY10", "GRAY12"]
FUTURE_BAYER = ["rggb12be", "bggr16be", "rggb10", "rggb16", "rggb12p", "rggb10m"]


@dataclass
class Case:
    """A request for the probe. The notes tell corrections what the case is about."""

    group: str
    fields: dict
    notes: dict = field(default_factory=dict)
    kind: str = "run"


class Release:
    """The formats and weights that a release declares, and those that it lacks."""

    def __init__(self, element, host):
        self.templates = {pad: element[f"template.{pad}"] for pad in ("sink", "src")}
        self.inputs = formats_in(self.templates["sink"])
        self.outputs = formats_in(self.templates["src"])
        self.weights = names_under("weights.value.", element)
        self.known = names_under("format.", host)
        self.elements = names_under("element.", host)
        self.new_inputs = [name for name in self.known + FUTURE + FUTURE_BAYER
                           if name not in self.inputs]
        self.new_outputs = [name for name in self.known + FUTURE if name not in self.outputs]


def names_under(prefix, facts):
    return [key[len(prefix):] for key in facts if key.startswith(prefix)]


def formats_in(caps):
    lists = re.findall(r"format=\(string\)(\{.*?\}|\w+)", caps.replace("{ (string)", "{ "))
    return list(dict.fromkeys(re.findall(r"\w+", " ".join(lists).replace("(string)", ""))))


def is_bayer(name):
    return name[:4] in ("bggr", "gbrg", "grbg", "rggb")


def low_bits(name):
    """The depth of a format that keeps its samples in the low bits of two bytes, or 0."""
    depth = re.fullmatch(r"(?:[bgr]{4}|[IYAG]\w+_)(1[024])(?:le|LE)", name)
    return int(depth[1]) if depth else 0


def caps(names, rest="", features=""):
    """Caps with a list of the raw formats among the names, and a list of the Bayer ones."""
    structures = []
    for media, bayer in (("video/x-raw", False), ("video/x-bayer", True)):
        chosen = [name for name in names if is_bayer(name) == bayer]
        if chosen:
            formats = chosen[0] if len(chosen) == 1 else "{" + ",".join(chosen) + "}"
            structures.append(f"{media}{features and f'({features})'},format={formats}{rest}")
    return ";".join(structures)


def shape(width, height):
    return f",width={width},height={height},framerate=25/1"


def element(backend, properties=""):
    return f"cudagrayscale name=g backend={backend} {properties}"


def accept(text):
    return f' ! capsfilter caps="{text}"'


def frame(group, backend, source, target, size=(133, 7), *, properties="", tags="", demand="",
          features="", notes=None, **buffer):
    """One frame of noise from one format to another. frame.c lists the buffer's fields."""
    fields = {"pipeline": element(backend, properties) + accept(caps([target], demand, features)),
              "offer": caps([source], shape(*size) + tags, features),
              "bytes": 1, "bits": low_bits(source)}
    return Case(f"{group} ({backend})",
                fields | {name.replace("_", "-"): value for name, value in buffer.items()},
                {"colorimetry demanded": "colorimetry" in demand, "source": source,
                 "size": size} | (notes or {}))


def templates(release):
    for pad, text in release.templates.items():
        for structure in text.split("; "):
            for name in formats_in(structure):
                one = re.sub(r"format=\(string\)\{.*?\}", f"format={name}", structure)
                yield Case("templates", {"pad": pad, "caps": one}, kind="template")


def values(release, backend):
    presets = [f"weights={name}" for name in release.weights if name not in ("auto", "custom")]
    presets += ['weights=custom custom-weights="<-1.0,2.0,-0.25>"']
    others = itertools.cycle(presets)
    for source, target in itertools.product(release.inputs, release.outputs):
        pair = (backend, source, target)
        yield frame("pairs", *pair, (256, 6))
        yield frame("pairs", *pair, (133, 7))
        yield frame("pairs", *pair, (3, 2), properties=next(others))
        yield frame("ranges", *pair, tags=",colorimetry=1:3:5:1", properties=next(others),
                    demand=",colorimetry=2:4:0:0")
        yield frame("ranges", *pair, tags=",colorimetry=2:6:0:0", demand=",colorimetry=1:4:0:0")
        yield frame("layouts", *pair, padding=13, properties=next(others))
    targets = itertools.cycle(release.outputs)
    for source in release.inputs:
        for preset in presets:
            yield frame("weights", backend, source, "GRAY16_LE", properties=preset)
        for bits in (8, 10, 13):
            yield frame("input-bits", backend, source, next(targets), bits=bits,
                        properties=f"input-bits={bits}")
        yield frame("threads", backend, source, next(targets), (70, 578),
                    properties="weights=bt709 n-threads=3")


def interlacing(release, backend):
    for source, height in itertools.product(release.inputs, (8, 10, 7)):
        modes = [("interleaved", 0), ("mixed", INTERLACED), ("mixed", 0)]
        if not is_bayer(source):
            modes += [("alternate", INTERLACED | TOP_FIELD)]
        for mode, flags in modes:
            yield frame("interlacing", backend, source, "NV12" if height == 10 else "GRAY8",
                        (69, height), properties="weights=bt709", tags=f",interlace-mode={mode}",
                        features="format:Interlaced" * (mode == "alternate"), flags=flags)


def layouts(release, backend):
    for source in release.inputs:
        pair = (backend, source, "GRAY8", (68, 6))
        weights = "weights=bt709"
        yield frame("layouts", *pair, properties=weights, padding=64, flip=1)
        yield frame("layouts", *pair, properties=weights, padding=0, margin=8)
        yield frame("layouts", *pair, properties=weights, padding=0,
                    crop_x=2, crop_y=2, crop_width=20, crop_height=4)
        if is_bayer(source):
            row = 70 * (1 if len(source) == 4 else 2)
            for stride in (row, row + 4 - row % 4, row // 4 * 4 + 40, row + 7, row + 9):
                case = frame("Bayer strides", backend, source, "GRAY8", (70, 6),
                             notes={"row": row, "stride": stride})
                case.fields["size"] = stride * 6
                yield case
        else:
            yield frame("layouts", *pair, properties=weights, padding=0, margin=8,
                        crop_x=6, crop_y=4, crop_width=68, crop_height=6)
            yield frame("layouts", *pair, properties=weights, padding=0, margin=4, flip=1,
                        tags=INTERLEAVED)


def choices(release, backend, features=""):
    """Neighbours that offer several formats, so that the element's order decides."""
    def case(offer, taken="ANY"):
        return Case(f"choices ({backend})", {"pipeline": element(backend) + accept(taken),
                                             "offer": offer})

    size = shape(16, 8)
    for first, second in itertools.combinations(release.inputs, 2):
        yield case(caps([second], size) + ";" + caps([first], size))
    for source in release.inputs:
        offer = caps([source], size)
        yield case(caps(release.new_inputs + [source], size))
        yield case(caps(release.new_inputs, size) + ";" + offer)
        yield case(offer, caps(release.new_outputs + release.outputs[::-1], "", features))
        yield case(offer + ",pixel-aspect-ratio=4/3,colorimetry=bt709,chroma-site=mpeg2")
        yield case(offer, "video/x-raw,width=[1,99],height=[1,99],pixel-aspect-ratio=[1/9,9/1]")
    for source in ("RGB", "NV12", "P010_10LE", "RGB_F32LE", "rggb", "GRAY8", "GRAY16_BE"):
        for count in (1, 2):
            for targets in itertools.permutations(release.outputs, count):
                yield case(caps([source], size),
                           caps(release.new_outputs + list(targets), "", features))


def pipelines(release, backend):
    sources = ["videotestsrc num-buffers=1" + rest for rest in (
        "", " ! video/x-raw,width=1280,height=720,format=I420", " ! video/x-bayer",
        " ! video/x-raw,format=GRAY16_LE", " ! video/x-raw,format=YUY2 ! videoconvert",
        " ! queue", " ! videoscale", " ! jpegenc ! jpegdec", " ! videocrop left=2")]
    sinks = ["", " ! videoconvert", " ! videoconvert ! video/x-raw,format=BGRx",
             " ! videoconvert ! video/x-raw,format=I420", " ! tee ! queue",
             " ! videoscale ! video/x-raw,width=64,height=48", " ! jpegenc", " ! pngenc",
             " ! vp8enc deadline=1", " ! x264enc speed-preset=ultrafast", " ! compositor"]
    absent = set(ELEMENTS.split()) - set(release.elements)
    for source, sink in [*itertools.product(sources[:2], sinks),
                         *itertools.product(sources[2:], sinks[:2])]:
        text = f"{source} ! {element(backend)}{sink}"
        if not absent & set(text.split()):
            yield Case(f"pipelines ({backend})", {"pipeline": text})


def cuda_memory(release):
    """A second cudagrayscale brings CUDA output to the host, where its bytes are read."""
    for source, target in itertools.product(release.inputs, release.outputs):
        case = frame("CUDA output", "cuda", source, target)
        case.fields["pipeline"] = (element("cuda") + accept(caps([target], "", CUDA))
                                   + " ! cudagrayscale backend=cuda" + accept(caps([target])))
        yield case
    uploads = [(name, "cudagrayscale backend=cuda") for name in release.outputs]
    if "cudaupload" in release.elements:
        uploads += [(name, "cudaupload") for name in (
            "RGB BGR RGBx BGRx RGBA BGRA ARGB ABGR RGBP BGRP GBR GBRA RGB10A2_LE BGR10A2_LE NV12 "
            "NV21 I420 YV12 Y42B Y444 YUY2 UYVY P010_10LE P016_LE I420_10LE Y444_16LE").split()]
        for sink in ("", accept(f"video/x-raw({CUDA})"), " ! cudadownload"):
            yield Case("pipelines (cuda)", {"pipeline": "videotestsrc num-buffers=1 ! cudaupload ! "
                                            + element("cuda") + sink})
    for (source, upload), target in itertools.product(uploads, release.outputs):
        case = frame("CUDA input", "cuda", source, target, (134, 6), properties="weights=bt709")
        case.fields["pipeline"] = (upload + accept(caps([source], "", CUDA)) + " ! "
                                   + case.fields["pipeline"])
        case.notes["fed by the element"] = upload != "cudaupload"
        yield case
    yield from (case for case in choices(release, "cuda", CUDA) if CUDA in case.fields["pipeline"])


def all_cases(release, gpu):
    yield Case("properties", {}, kind="element")
    yield from templates(release)
    for backend in ["cpu", "cuda"] if gpu else ["cpu"]:
        for group in (values, interlacing, layouts, choices, pipelines):
            yield from group(release, backend)
    if gpu and CUDA in release.templates["src"]:
        yield from cuda_memory(release)
