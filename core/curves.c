/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/curves.h"

#include "core/error.h"

#define LINEAR CGS_FUNCTION_LINEAR
#define SRGB CGS_FUNCTION_SRGB
#define PQ CGS_FUNCTION_PQ
#define HLG CGS_FUNCTION_HLG
#define UNKNOWN CGS_FUNCTION_UNKNOWN

gboolean
cgs_curve_is_hdr (CgsTransferFunction transfer)
{
  return transfer == PQ || transfer == HLG;
}

/* sRGB stands for all the SDR curves, which are never converted into each
 * other. */
static CgsTransferFunction
class_of (CgsTransferFunction transfer)
{
  return transfer == UNKNOWN || transfer == LINEAR ||
          cgs_curve_is_hdr (transfer)
      ? transfer
      : SRGB;
}

static const gchar *
name_of (CgsTransferFunction transfer)
{
  if (cgs_curve_is_hdr (transfer))
    return transfer == PQ ? "PQ" : "HLG";
  return transfer == LINEAR ? "linear" : "SDR";
}

/* The tag on Bayer is ignored: a camera gives it the tag of its processed
 * formats. */
static CgsTransferFunction
class_of_input (CgsImageInfo in)
{
  return in.format.model == CGS_MODEL_BAYER ? UNKNOWN : class_of (in.curve);
}

/* The class to assume for input that names no curve, when downstream demands
 * @to. Such input is usually a still picture, in sRGB. Bayer is commonly shown
 * without a conversion, so it counts as linear or as SDR, whichever is
 * demanded. */
static CgsTransferFunction
assumed_class (CgsImageInfo in, CgsTransferFunction to)
{
  return in.format.model == CGS_MODEL_BAYER && to == LINEAR ? LINEAR : SRGB;
}

static CgsTransfer
choose_target (
    CgsTransfer option, CgsTransferFunction from, CgsTransferFunction to)
{
  if (option != CGS_TRANSFER_AUTO)
    return option;
  if (from == to || cgs_curve_is_hdr (to))
    return CGS_TRANSFER_KEEP;
  if (to == UNKNOWN)
    return cgs_curve_is_hdr (from) ? CGS_TRANSFER_SRGB : CGS_TRANSFER_KEEP;
  return to == LINEAR ? CGS_TRANSFER_LINEAR : CGS_TRANSFER_SRGB;
}

static CgsTransferFunction
curve_of (CgsTransfer target, CgsTransferFunction kept)
{
  if (target == CGS_TRANSFER_KEEP)
    return kept;
  return target == CGS_TRANSFER_LINEAR ? LINEAR : SRGB;
}

/* The curve that makes @in linear on the way to @target. Between SDR input and
 * SDR output that is the output's own, so neutrals keep their level. */
static CgsTransferFunction
curve_to_decode (CgsImageInfo in, CgsTransfer target)
{
  const CgsTransferFunction known = class_of_input (in);

  if (in.format.model == CGS_MODEL_BAYER)
    return LINEAR;
  if (in.curve_is_assumed || known == UNKNOWN ||
      (known == SRGB && target == CGS_TRANSFER_SRGB))
    return SRGB;
  return in.curve;
}

gboolean
cgs_curves_choose (CgsConversion *conversion, CgsTransfer option,
    CgsImageInfo in, CgsTransferFunction out, GError **error)
{
  const CgsTransferFunction known = class_of_input (in), to = class_of (out);
  const CgsTransferFunction from =
      known == UNKNOWN && option == CGS_TRANSFER_AUTO ? assumed_class (in, to)
                                                      : known;
  const CgsTransfer target = choose_target (option, from, to);
  const CgsTransferFunction result = curve_of (target, from);

  *conversion = (CgsConversion){ .target = target };
  if (to != UNKNOWN && result != UNKNOWN && result != to) {
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
        "Downstream's colorimetry demands %s, but with this input and this "
        "transfer property the gray is %s",
        name_of (to), name_of (result));
  }
  if (target == CGS_TRANSFER_KEEP)
    return TRUE;
  conversion->from = curve_to_decode (in, target);
  conversion->primaries = in.primaries;
  conversion->peak_nits = from == PQ && in.peak_nits > 0
      ? MIN (in.peak_nits, CGS_PQ_NITS)
      : CGS_USUAL_PEAK_NITS;
  return TRUE;
}

CgsTransferFunction
cgs_curves_of_output (CgsTransfer option, CgsImageInfo in)
{
  return curve_of (
      choose_target (option, class_of_input (in), UNKNOWN), in.curve);
}
