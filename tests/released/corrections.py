# SPDX-License-Identifier: LGPL-2.1-or-later
"""The releases, and the ways in which the current tree departs from each on purpose.

A correction turns the release's facts about a case into the facts that are right. It excuses
nothing else, and the old behaviour fails. One that changes no case fails too.
"""

from cases import INTERLEAVED, caps, shape


def cut_from_whole(case, release, left, top, tags=""):
    """The release's GRAY8 for the buffer with its margin, cut to the size of the case."""
    (width, height), margin = case.notes["size"], case.fields["margin"]
    stride = width + margin
    offer = caps([case.notes["source"]], shape(stride, height + margin) + tags)
    whole = release.ask("run", **case.fields | {"offer": offer, "margin": 0, "crop-width": 0})
    starts = [(top + y) * stride + left for y in range(height)]
    return b"".join(whole["bytes"][start:start + width] for start in starts)


def gray_is_tagged_fcc(case, facts, release):
    """With the BT.601 matrix, videoconvert crushed the blacks and the whites."""
    if case.notes.get("colorimetry demanded"):
        return
    for pad in ("sink", "src") if case.notes.get("fed by the element") else ("src",):
        if facts.get(f"{pad}.format", "").startswith("GRAY"):
            facts[f"{pad}.colorimetry"] = facts[f"{pad}.colorimetry"].replace("1:4:", "1:2:", 1)


def custom_weights_take_whole_numbers(case, facts, release):
    """GObject refused an array of integers, because each item had to be a double."""
    if case.kind == "element":
        facts["custom-weights.items"] = "any"


def stats_hold_no_pointers(case, facts, release):
    """The addresses of the CUDA context and stream served only the tests."""
    if case.kind == "element":
        facts["stats.ready.context"] = facts["stats.ready.stream"] = None


def crop_meta_is_applied(case, facts, release):
    """A crop meta of the caps' size was passed on, with the pixels of the top left corner."""
    fields = case.fields
    if (fields.get("crop-width"), fields.get("crop-height")) == case.notes.get("size"):
        facts["bytes"] = cut_from_whole(case, release, fields["crop-x"], fields["crop-y"])
        del facts["crop"]


def a_bottom_up_field_keeps_its_last_chroma_row(case, facts, release):
    """The last row of an interlaced 4:2:0 frame took its chroma from another row."""
    if case.fields.get("flip") and INTERLEAVED in case.fields["offer"]:
        width = case.notes["size"][0]
        right = cut_from_whole(case, release, 0, 0, INTERLEAVED)
        facts["bytes"] = facts["bytes"][:-width] + right[-width:]


def odd_bayer_strides_are_not_inferred(case, facts, release):
    """Spare bytes at the end of a buffer were taken for padding, which sheared the picture."""
    stride = case.notes.get("stride", 0)
    if stride % 4 and stride != case.notes["row"]:
        facts["bytes"] = release.ask("run", **case.fields | {"size": 0})["bytes"]


RELEASES = {
    "6c05ea5": [gray_is_tagged_fcc, custom_weights_take_whole_numbers, stats_hold_no_pointers,
                crop_meta_is_applied, a_bottom_up_field_keeps_its_last_chroma_row,
                odd_bayer_strides_are_not_inferred],
}
