/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/consumers.h"

#include "gst/common/report.h"
#include "gst/neighbours/walk.h"

#define RAW "video/x-raw(ANY)"
#define GRAY "format={GRAY8,GRAY16_LE,GRAY16_BE}"

/* The element's 4:2:0 outputs, in its order of preference. A set of them has a
 * bit for each. */
static const gchar *const subsampled[] = { "NV12", "I420", "P010_10LE",
  "I420_10LE" };
#define NV12 (1U << 0)
#define I420 (1U << 1)

/* A branch, from our source pad to a consumer. */
typedef struct {
  GstPad *consumer;
  GPtrArray *answers; /* the caps that each sink pad on the branch takes */
} Branch;

/* What the consumers of all branches have said. */
typedef struct {
  gboolean has_jpeg;
  gboolean jpeg_takes_gray;
  guint jpeg_formats; /* a set of 4:2:0 formats, as is the next */
  guint video_formats;
  gboolean has_h26x;
  /* An H.264 or H.265 encoder would make monochrome or 4:4:4 of gray. Those
   * that can do so also mark full range in their stream. */
  gboolean h26x_takes_gray;
  gboolean assumes_limited; /* an encoder may not mark full range */
  gboolean stores_gray; /* a consumer would store gray as it is */
} Survey;

static GPtrArray *
find_branches (GstPad *srcpad)
{
  g_autoptr (GstCaps) raw = gst_caps_from_string (RAW);

  return cgs_walk_downstream (srcpad, raw);
}

static GstPad *
end_of (const GPtrArray *pads)
{
  return pads->pdata[pads->len - 1];
}

static gboolean
any_end (const GPtrArray *branches, gboolean (*is_wanted) (GstPad *sinkpad))
{
  for (guint i = 0; i < branches->len; i++) {
    if (is_wanted (end_of (branches->pdata[i])))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_encoder (GstPad *pad)
{
  return cgs_walk_is_a (pad, GST_ELEMENT_FACTORY_TYPE_ENCODER);
}

/* The caps that the encoder of @sinkpad can give, or none for another element.
 */
static GstCaps *
coded_caps (GstPad *sinkpad)
{
  g_autoptr (GstPad) srcpad = gst_pad_get_single_internal_link (sinkpad);

  return srcpad && is_encoder (sinkpad) ? gst_pad_get_pad_template_caps (srcpad)
                                        : gst_caps_new_empty ();
}

/* Whether the name of the media type that an encoder gives has this @start. */
static gboolean
encodes (GstPad *sinkpad, const gchar *start)
{
  g_autoptr (GstCaps) coded = coded_caps (sinkpad);

  return gst_caps_get_size (coded) > 0 &&
      g_str_has_prefix (
          gst_structure_get_name (gst_caps_get_structure (coded, 0)), start);
}

/* Whether the output of @encoder ends in an element that @is_wanted. */
static gboolean
feeds (GstPad *encoder, gboolean (*is_wanted) (GstPad *sinkpad))
{
  g_autoptr (GstPad) srcpad = gst_pad_get_single_internal_link (encoder);
  g_autoptr (GstCaps) coded = coded_caps (encoder);
  g_autoptr (GPtrArray) branches = cgs_walk_downstream (srcpad, coded);

  return any_end (branches, is_wanted);
}

/* Whether @answer allows some raw video with these @fields. */
static gboolean
takes (const GstCaps *answer, const gchar *fields)
{
  g_autofree gchar *text = g_strconcat (RAW ", ", fields, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

  return gst_caps_can_intersect (answer, wanted);
}

static gboolean
consumer_takes (const Branch *branch, const gchar *fields)
{
  return takes (branch->answers->pdata[branch->answers->len - 1], fields);
}

/* Whether such video can reach the consumer unconverted. */
static gboolean
all_take (const Branch *branch, const gchar *fields)
{
  for (guint i = 0; i < branch->answers->len; i++) {
    if (!takes (branch->answers->pdata[i], fields))
      return FALSE;
  }
  return TRUE;
}

/* The set of 4:2:0 formats that can reach the consumer unconverted. */
static guint
find_subsampled (const Branch *branch)
{
  guint set = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (subsampled); i++) {
    g_autofree gchar *field = g_strconcat ("format=", subsampled[i], NULL);

    set |= (guint) all_take (branch, field) << i;
  }
  return set;
}

/* The formats that two branches have in common. If they have none, the earlier
 * branch wins. An empty set stands for a branch that has no wish. */
static guint
agree (guint first, guint second)
{
  if (first & second)
    return first & second;
  return first ? first : second;
}

static gboolean
is_rtpjpegpay (GstPad *sinkpad)
{
  return CGS_IS_NAMED (sinkpad, "rtpjpegpay");
}

/* rtpjpegpay drops gray JPEG without an error. videoconvert makes limited-range
 * YUV of any gray that the encoder does not take, but keeps the range of YUV.
 */
static void
survey_jpeg (Survey *survey, const Branch *branch)
{
  survey->jpeg_takes_gray = (survey->jpeg_takes_gray || !survey->has_jpeg) &&
      all_take (branch, "format=GRAY8") &&
      !feeds (branch->consumer, is_rtpjpegpay);
  survey->has_jpeg = TRUE;
  if (all_take (branch, "format={I420,YV12,NV12,NV21,Y42B,Y444,YUY2,UYVY}")) {
    survey->jpeg_formats = agree (survey->jpeg_formats,
        all_take (branch, "format=NV12") ? NV12 | I420 : I420);
  }
}

static void
survey_h26x (Survey *survey, const Branch *branch)
{
  const gboolean takes_gray = consumer_takes (branch, "format={GRAY8,Y444}");
  const guint formats =
      all_take (branch, "width=[2,32768,2], height=[2,32768,2]")
      ? find_subsampled (branch)
      : 0;

  survey->video_formats = agree (survey->video_formats, formats);
  survey->has_h26x |= formats != 0;
  survey->h26x_takes_gray |= formats && takes_gray;
  survey->assumes_limited |= !takes_gray;
}

static gboolean
is_muxer (GstPad *sinkpad)
{
  return cgs_walk_is_a (sinkpad, GST_ELEMENT_FACTORY_TYPE_MUXER);
}

/* No format is called NONE, so only an element that takes any format says yes.
 */
static gboolean
stores_its_input (const Branch *branch)
{
  return is_encoder (branch->consumer) || is_muxer (branch->consumer) ||
      consumer_takes (branch, "format=NONE");
}

static GPtrArray *
ask_each (const GPtrArray *pads)
{
  GPtrArray *answers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_caps_unref);

  for (guint i = 0; i < pads->len; i++)
    g_ptr_array_add (answers, gst_pad_query_caps (pads->pdata[i], NULL));
  return answers;
}

static void
survey_branch (Survey *survey, const GPtrArray *pads)
{
  g_autoptr (GPtrArray) answers = ask_each (pads);
  const Branch branch = { end_of (pads), answers };

  if (encodes (branch.consumer, "image/jpeg")) {
    survey_jpeg (survey, &branch);
  } else if (encodes (branch.consumer, "video/x-h264") ||
      encodes (branch.consumer, "video/x-h265")) {
    survey_h26x (survey, &branch);
  } else if (is_encoder (branch.consumer) && !consumer_takes (&branch, GRAY)) {
    survey->video_formats =
        agree (survey->video_formats, find_subsampled (&branch));
    survey->assumes_limited = TRUE;
  } else {
    survey->stores_gray |=
        stores_its_input (&branch) && all_take (&branch, GRAY);
  }
}

/* Branches share one format, and a JPEG encoder needs YUV in full range. Other
 * encoders may not mark that range, so gray is best where the JPEG encoder
 * takes it. Otherwise a washed-out JPEG is better than a clipped recording. */
static CgsNeeds
decide (const Survey *survey)
{
  CgsNeeds needs = { .full_range =
                         survey->has_jpeg && !survey->assumes_limited };
  const guint formats = agree (survey->video_formats, survey->jpeg_formats);

  if (survey->stores_gray)
    return needs;
  if (survey->jpeg_takes_gray &&
      (!survey->h26x_takes_gray || survey->assumes_limited)) {
    needs.format = "GRAY8";
  } else if (formats) {
    needs.format = subsampled[g_bit_nth_lsf (formats, -1)];
    needs.even_size = survey->has_h26x;
  }
  return needs;
}

CgsNeeds
cgs_consumers_need (GstPad *srcpad)
{
  g_autoptr (GPtrArray) branches = find_branches (srcpad);
  Survey survey = { 0 };
  const gboolean has_encoder = any_end (branches, is_encoder);
  CgsNeeds needs;

  for (guint i = 0; has_encoder && i < branches->len; i++)
    survey_branch (&survey, branches->pdata[i]);
  needs = decide (&survey);
  if (needs.format || needs.full_range) {
    GST_INFO_OBJECT (srcpad, "neighbour: an encoder needs %s%s",
        needs.format ? needs.format : "any format",
        needs.full_range ? ", in full range" : "");
  }
  return needs;
}

/* Whether @consumer records a video. Pictures that are encoded and stored one
 * by one do not count, since each may have its own size and format. */
static gboolean
records (GstPad *consumer)
{
  return is_muxer (consumer) ||
      (is_encoder (consumer) &&
          (!encodes (consumer, "image/") || feeds (consumer, is_muxer)));
}

static gboolean
has_begun_recording (GstPad *consumer)
{
  return gst_pad_has_current_caps (consumer) && records (consumer);
}

gboolean
cgs_consumers_have_begun (GstPad *srcpad)
{
  g_autoptr (GPtrArray) branches = find_branches (srcpad);

  return any_end (branches, has_begun_recording);
}

/* Whether caps on the branch fix the size and the pixel aspect ratio. */
static gboolean
fixes_size (const GPtrArray *pads)
{
  g_autoptr (GPtrArray) answers = ask_each (pads);

  for (guint i = 0; i < answers->len; i++) {
    const GstCaps *answer = answers->pdata[i];
    gint n, d;

    if (gst_caps_get_size (answer) > 0 &&
        gst_structure_get (gst_caps_get_structure (answer, 0), "width",
            G_TYPE_INT, &n, "height", G_TYPE_INT, &n, "pixel-aspect-ratio",
            GST_TYPE_FRACTION, &n, &d, NULL))
      return TRUE;
  }
  return FALSE;
}

gboolean
cgs_consumers_record_our_size (GstPad *srcpad)
{
  g_autoptr (GPtrArray) branches = find_branches (srcpad);

  for (guint i = 0; i < branches->len; i++) {
    if (records (end_of (branches->pdata[i])) &&
        !fixes_size (branches->pdata[i]))
      return TRUE;
  }
  return FALSE;
}
