/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/steps.h"

/* Rows of scratch memory are aligned to 16 bytes. A kernel that turns may read
 * that many bytes past the last row. */
#define ROW_ALIGNMENT 16

/* With a stride that is a multiple of CACHE_WAY, a whole column would fall into
 * one set of a cache. Such rows get CACHE_SKEW bytes of padding. */
#define CACHE_WAY 2048
#define CACHE_SKEW 64

/* An image of gray. */
typedef struct {
  guint8 *data;
  gssize stride;
  CgsSize size;
  gboolean is_scratch;
} Gray;

/* Which steps a frame needs. */
typedef struct {
  gboolean shrinks, shrinks_twice, enlarges;
  gboolean encodes_early; /* the step that decodes applies every curve */
  gboolean encodes_late; /* a step of its own applies the output's curve */
  gboolean places; /* a step that turns or enlarges writes the output */
} Needs;

typedef struct {
  CgsSteps *steps;
  const CgsFrame *frame;
  gpointer scratch;
  const CgsTables *tables;
  Needs needs;
  CgsSize pass_size; /* what the next pass makes */
  Gray last; /* what the step before has made */
} Builder;

static Gray
destination_of (const CgsFrame *frame)
{
  const CgsPlane *out = &frame->out.plane[0];
  const CgsRectangle *to = &frame->destination;

  return (Gray){ out->data + to->top * out->stride +
        to->left * cgs_sample_bytes (frame->plan->direct.out),
    out->stride, cgs_size_of (*to), FALSE };
}

/* Whether the input is bytes of gray or luma that need only their level. The
 * step that enlarges can read those where they lie. */
static gboolean
is_plain_bytes (const CgsFrame *frame)
{
  const CgsFramePlan *plan = frame->plan;

  return plan->to_gray.shape == CGS_MONO && plan->to_gray.in == CGS_U8 &&
      !cgs_frame_plan_starts_with_tone (plan) && !plan->auto_contrast &&
      !frame->unpacker.func;
}

static Gray
source_of (const CgsFrame *frame)
{
  const CgsPlane *in = &frame->in.plane[0];
  const CgsRectangle *from = &frame->source;

  return (Gray){ in->data + from->top * in->stride + from->left, in->stride,
    cgs_size_of (*from), FALSE };
}

static Gray
new_scratch_image (Builder *self, CgsSize size, CgsSample sample)
{
  const gssize bytes =
      cgs_round_up (size.width * cgs_sample_bytes (sample), ROW_ALIGNMENT);
  const gssize stride = bytes % CACHE_WAY == 0 ? bytes + CACHE_SKEW : bytes;
  const Gray image = { (guint8 *) ((guintptr) self->scratch +
                           self->steps->scratch_bytes),
    stride, size, TRUE };

  self->steps->scratch_bytes +=
      stride * size.height * cgs_batch_count (&self->frame->batch) +
      ROW_ALIGNMENT;
  return image;
}

/* Sets the strides of @batch for the images that lie in scratch memory. They
 * are 0 if the count is 1: the CPU back end then reuses one image for every
 * picture. */
static void
find_strides (CgsBatch *batch, const Gray *in, const Gray *out)
{
  gssize pictures = cgs_batch_count (batch) > 1;

  for (guint i = 0; i < batch->n_axes; pictures *= batch->axis[i++].size) {
    if (in->is_scratch)
      batch->axis[i].stride.in = pictures * in->stride * in->size.height;
    if (out->is_scratch)
      batch->axis[i].stride.out = pictures * out->stride * out->size.height;
  }
}

static CgsStep *
add_step (Builder *self, CgsStepKind kind, const Gray *out)
{
  CgsStep *step = &self->steps->step[self->steps->count++];

  step->kind = kind;
  step->reads_input = self->steps->count == 1;
  step->batch = self->frame->batch;
  find_strides (&step->batch, &self->last, out);
  return step;
}

/* Adds a step that reads the input or the last step's gray with @plan, and
 * makes pixels of @sample. It writes to the output if it @finishes them and no
 * step has to place them, and otherwise to scratch memory. */
static CgsStep *
add_job (Builder *self, CgsStepKind kind, const CgsPlan *plan, CgsSize size,
    CgsSample sample, gboolean finishes)
{
  const CgsFrame *frame = self->frame;
  const gboolean is_first = self->steps->count == 0;
  const Gray in = self->last;
  const CgsSize source = is_first ? cgs_size_of (frame->source) : in.size;
  const Gray out = finishes && !self->needs.places
      ? destination_of (frame)
      : new_scratch_image (self, size, sample);
  CgsStep *step = add_step (self, kind, &out);
  CgsJob *job = &step->job;

  /* The output gives the size, so a job cannot write past it. */
  *job = (CgsJob){ .in = { { in.data, in.stride } },
    .out = out.data,
    .out_stride = out.stride,
    .in_width = is_first ? frame->in.width : in.size.width,
    .in_height = is_first ? frame->in.height : in.size.height,
    .left = is_first ? frame->source.left : 0,
    .top = is_first ? frame->source.top : 0,
    .width = out.size.width,
    .height = out.size.height,
    .chroma_rows = G_MAXINT32,
    .interlaced = frame->interlaced,
    .plan = *plan,
    .area = cgs_area (plan, source, out.size, frame->interlaced) };
  for (gint i = 0; is_first && i < cgs_shape_planes (plan->shape); i++) {
    job->in[i].data = frame->in.plane[i].data;
    job->in[i].stride = frame->in.plane[i].stride;
    job->chroma_rows = MIN (job->chroma_rows, frame->in.plane[i].rows);
  }
  self->last = out;
  return step;
}

static CgsTone *
add_tone (Builder *self, const CgsPlan *plan, CgsSize size,
    const CgsPlan *store, gboolean finishes)
{
  CgsTone *tone =
      &add_job (self, CGS_STEP_TONE, plan, size, store->out, finishes)->tone;

  *tone = (CgsTone){ .channels = 1, .store = *store, .channel = { *plan } };
  return tone;
}

/* These two split a @plan in halves. The first stores its sums as floats, and
 * the second loads those and does the rest. */
static CgsPlan
up_to_sums (const Builder *self, const CgsPlan *plan)
{
  return cgs_plan_with_store (plan, &self->frame->plan->keep_gray);
}

static CgsPlan
from_sums (const Builder *self, const CgsPlan *plan)
{
  return cgs_plan_with_store (&self->frame->plan->keep_gray, plan);
}

/* With automatic contrast, only a tone step can finish the gray. */
static void
add_pass (Builder *self, const CgsPlan *plan, gboolean finishes)
{
  const CgsFramePlan *frame_plan = self->frame->plan;

  if (finishes && frame_plan->auto_contrast) {
    const CgsPlan sums = up_to_sums (self, plan), rest = from_sums (self, plan);

    add_job (self, CGS_STEP_PASS, &sums, self->pass_size, CGS_F32, FALSE);
    add_tone (self, &frame_plan->keep_gray, self->pass_size, &rest, TRUE);
  } else {
    add_job (self, CGS_STEP_PASS, plan, self->pass_size, plan->out, finishes);
  }
}

static void
set_curve (const Builder *self, CgsTone *tone, CgsCurve curve)
{
  const CgsLight *light = self->frame->plan->light;

  tone->to_curve = light ? light->to_curve[curve] : 0;
  if (tone->to_curve > 0)
    tone->curve = self->tables->curve[curve];
}

/* Adds the tone step that reads the input. */
static CgsTone *
add_first_tone (
    Builder *self, const CgsPlan *plan, const CgsPlan *store, gboolean finishes)
{
  const CgsFrame *frame = self->frame;
  CgsTone *tone =
      add_tone (self, plan, cgs_frame_first_size (frame), store, finishes);

  tone->alpha = frame->plan->alpha;
  if (frame->plan->alpha_plane > 0) {
    tone->alpha.data = frame->in.plane[frame->in.n_planes - 1].data;
    tone->alpha.stride = frame->in.plane[frame->in.n_planes - 1].stride;
  }
  return tone;
}

/* Adds a tone step that decodes the input, and a pass if the picture shrinks.
 * The last of them stores with @plan. */
static void
add_decoding (Builder *self, const CgsPlan *plan, gboolean finishes)
{
  const gboolean shrinks = self->needs.shrinks;
  const CgsFramePlan *frame_plan = self->frame->plan;
  CgsTone *tone = add_first_tone (self, &frame_plan->channel[0],
      shrinks ? &frame_plan->keep_gray : plan, finishes && !shrinks);

  tone->decode = self->tables->decode;
  tone->channels = frame_plan->channels;
  memcpy (tone->weight, frame_plan->weight, sizeof (tone->weight));
  memcpy (tone->channel, frame_plan->channel, sizeof (tone->channel));
  set_curve (self, tone,
      self->needs.encodes_early ? CGS_CURVE_BOTH : CGS_CURVE_DISPLAY);
  if (shrinks)
    add_pass (self, plan, finishes);
}

/* Makes @plan read the fixed point that cgs_as_fixed () has made. */
static void
read_fixed (CgsPlan *plan, float to_fixed)
{
  plan->shape = CGS_FIELDS;
  plan->in = CGS_U32;
  plan->position[1] = plan->position[2] = 16;
  plan->field_mask[0] = plan->field_mask[2] = UINT16_MAX;
  plan->centre[2] = 1 << 15;
  plan->weight[0] = 1 / to_fixed;
  plan->weight[2] = (1 << 16) / to_fixed;
  plan->to_fixed = to_fixed;
}

/* Adds a tone step that makes the sums of @plan, and flattens any alpha. The
 * sums are shrunk in the fixed point that @plan would use, so opaque pixels
 * give the same bytes as in a pass. */
static void
add_summing (Builder *self, const CgsPlan *plan, gboolean finishes)
{
  const gboolean shrinks = self->needs.shrinks;
  const CgsFramePlan *frame_plan = self->frame->plan;
  CgsPlan sums = up_to_sums (self, plan), rest = from_sums (self, plan);
  CgsTone *tone = add_first_tone (self, &sums,
      shrinks ? &frame_plan->keep_gray : &rest, finishes && !shrinks);

  if (shrinks && !cgs_is_float (plan->in)) {
    tone->to_fixed = cgs_fixed_factor (plan, frame_plan->alpha.background);
    read_fixed (&rest, tone->to_fixed);
  }
  if (shrinks)
    add_pass (self, &rest, finishes);
}

/* Adds the steps up to the first pass, which may leave float gray. */
static void
add_first_steps (Builder *self)
{
  const CgsFramePlan *frame_plan = self->frame->plan;
  const Needs *needs = &self->needs;
  const gboolean finishes = !needs->encodes_late && !needs->shrinks_twice;
  const gboolean stays_gray = !finishes || needs->enlarges;
  const CgsPlan *plan = stays_gray ? &frame_plan->to_gray : &frame_plan->direct;

  if (frame_plan->channels > 0) {
    add_decoding (self,
        stays_gray ? &frame_plan->keep_gray : &frame_plan->from_gray, finishes);
  } else if (frame_plan->alpha.step > 0 ||
      (frame_plan->auto_contrast && finishes && !needs->shrinks)) {
    add_summing (self, plan, finishes);
  } else {
    add_pass (self, plan, finishes);
  }
}

/* Makes the last step, which is a tone step, stretch its gray. Two steps go in
 * ahead of it: a copy that finds the spots, and their percentiles. A picture
 * that is stretched takes the level of @stretched. A flat one keeps the step's
 * own level, and so its bytes. */
static void
add_contrast (Builder *self, const CgsPlan *stretched)
{
  const CgsPlan *keep_gray = &self->frame->plan->keep_gray;
  const Gray picture = self->last;
  const gint count =
      MIN (picture.size.width * picture.size.height, CGS_MAX_SPOTS);
  const Gray spots = new_scratch_image (self, (CgsSize){ count, 1 }, CGS_F32);
  const Gray contrast =
      new_scratch_image (self, (CgsSize){ sizeof (CgsContrast), 1 }, CGS_U8);
  CgsStep *const finding = &self->steps->step[self->steps->count - 1];
  CgsStep *const stretching = finding + 2;
  CgsPlan *const store = &stretching->tone.store;

  *stretching = *finding;
  finding->job.out = spots.data;
  finding->job.width = count;
  finding->job.height = 1;
  finding->tone.sampled_width = picture.size.width;
  finding->tone.sampled_height = picture.size.height;
  finding->tone.store = *keep_gray;
  find_strides (&finding->batch, &(Gray){ 0 }, &spots);

  self->last = spots;
  add_step (self, CGS_STEP_PERCENTILES, &contrast)->percentiles =
      (CgsPercentiles){ spots.data, contrast.data, count,
        { stretched->scale, stretched->offset },
        { store->scale, store->offset } };

  stretching->tone.contrast = (const CgsContrast *) contrast.data;
  store->scale = keep_gray->scale;
  store->offset = keep_gray->offset;
  self->steps->count++;
  self->last = picture;
}

static void
add_placement (Builder *self)
{
  const CgsFrame *frame = self->frame;
  const gboolean enlarges = self->needs.enlarges;
  const CgsOrientation turn = frame->orientation;
  const Gray in = self->last, out = destination_of (frame);
  const gssize pixel = cgs_sample_bytes (
      enlarges ? (in.is_scratch ? CGS_F32 : CGS_U8) : frame->plan->direct.out);
  const gssize across = turn.transposes ? in.stride : pixel;
  const gssize down = turn.transposes ? pixel : in.stride;
  const CgsSize size = cgs_size_turned (in.size, turn);
  const gssize corner = (turn.mirrors_x ? (size.width - 1) * across : 0) +
      (turn.mirrors_y ? (size.height - 1) * down : 0);

  /* The scratch memory is NULL while its size is being found. */
  add_step (self, enlarges ? CGS_STEP_ENLARGE : CGS_STEP_TURN, &out)
      ->placement =
      (CgsPlacement){ .in = (guint8 *) ((guintptr) in.data + corner),
        .across = turn.mirrors_x ? -across : across,
        .down = turn.mirrors_y ? -down : down,
        .in_width = size.width,
        .in_height = size.height,
        .out = out.data,
        .out_stride = out.stride,
        .width = out.size.width,
        .height = out.size.height,
        .transposes = turn.transposes,
        .interlaced = frame->interlaced && size.height > 1,
        .reads_bytes = !in.is_scratch,
        .of_bytes = { frame->plan->to_gray.scale, frame->plan->to_gray.offset },
        .narrowing = frame->plan->narrowing,
        .store = frame->plan->from_gray };
}

/* The destination reaches two opposite sides of the output. */
static void
add_borders (Builder *self)
{
  const CgsFrame *frame = self->frame;
  const CgsRectangle *to = &frame->destination;
  const CgsPlan *store = &frame->plan->from_gray;
  const gint width = frame->out.width, height = frame->out.height;
  const gint right = to->left + to->width, bottom = to->top + to->height;
  const Gray out = destination_of (frame);
  CgsBorders *borders = &add_step (self, CGS_STEP_BORDERS, &out)->borders;

  *borders = (CgsBorders){ .out = frame->out.plane[0].data,
    .out_stride = frame->out.plane[0].stride,
    .bar = { { 0, 0, width, to->top }, { 0, bottom, width, height - bottom } },
    .pixel_bytes = (gint) cgs_sample_bytes (store->out) };
  if (to->width < width) {
    borders->bar[0] = (CgsRectangle){ 0, 0, to->left, height };
    borders->bar[1] = (CgsRectangle){ right, 0, width - right, height };
  }
  for (gint x = 0; x < 4 / borders->pixel_bytes; x++)
    cgs_store (store->out, store, (guint8 *) &borders->pattern, x, 0);
  if (frame->plan->narrowing.limit)
    borders->pattern =
        (guint32) cgs_narrow (frame->plan->narrowing, borders->pattern);
}

static Needs
find_needs (const CgsFrame *frame, CgsSize first, CgsSize shrunk)
{
  const CgsFramePlan *plan = frame->plan;
  const CgsSize upright = cgs_size_turned (shrunk, frame->orientation);
  Needs needs;

  needs.shrinks = shrunk.width < frame->source.width ||
      shrunk.height < frame->source.height;
  needs.shrinks_twice =
      first.width != shrunk.width || first.height != shrunk.height;
  needs.encodes_early =
      plan->channels > 0 && !needs.shrinks && plan->alpha.step == 0;
  needs.encodes_late = !needs.encodes_early && plan->light &&
      plan->light->to_curve[CGS_CURVE_ENCODE] > 0;
  needs.enlarges = upright.width < frame->destination.width ||
      upright.height < frame->destination.height;
  needs.places = needs.enlarges || cgs_orientation_turns (frame->orientation) ||
      plan->narrowing.limit;
  return needs;
}

void
cgs_steps_init (CgsSteps *steps, const CgsFrame *frame, gpointer scratch,
    const CgsTables *tables)
{
  const CgsPlan *keep_gray = &frame->plan->keep_gray;
  const CgsRectangle *to = &frame->destination;
  const CgsSize shrunk = cgs_frame_shrunk_size (frame);
  const CgsSize first = cgs_area_first_size (
      cgs_size_of (frame->source), shrunk, frame->interlaced);
  const Needs needs = find_needs (frame, first, shrunk);
  /* The plan from float gray to what is placed, or else to the output. */
  const CgsPlan *finishing =
      needs.enlarges ? keep_gray : &frame->plan->from_gray;
  Builder self = { steps, frame, scratch, tables, needs, .pass_size = first };

  steps->count = 0;
  steps->scratch_bytes = 0;
  if (needs.enlarges && !needs.shrinks && !needs.encodes_late &&
      is_plain_bytes (frame))
    self.last = source_of (frame);
  else
    add_first_steps (&self);
  if (needs.shrinks_twice) {
    self.pass_size = shrunk;
    add_pass (
        &self, needs.encodes_late ? keep_gray : finishing, !needs.encodes_late);
  }
  if (needs.encodes_late) {
    set_curve (&self, add_tone (&self, keep_gray, shrunk, finishing, TRUE),
        CGS_CURVE_ENCODE);
  }
  if (frame->plan->auto_contrast)
    add_contrast (&self, finishing);
  if (needs.places)
    add_placement (&self);
  if (to->width < frame->out.width || to->height < frame->out.height)
    add_borders (&self);
}
