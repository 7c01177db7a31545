/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/mosaic.h"

/* The bits of a sample, read as a float, are the sample times 2^-149. The taps
 * make up for as much of that as they can without overflowing, and the scale
 * for the rest. Every product is then a normal float, and rounds as it does in
 * core/pixel.h. */
#define TAP_FACTOR 0x1p110F
#define SCALE_FACTOR 0x1p39F

static void
describe_packing (CgsMosaic *mosaic, const CgsPlan *plan)
{
  const uint32_t count = cgs_macropixel_samples (plan->in);
  const uint32_t low = plan->packed[0].bytes & 15;
  const uint32_t high = plan->packed[0].bytes >> 4;

  for (uint32_t i = 0; i < count; i++) {
    const CgsPackedSample place = plan->packed[i];
    const uint32_t high_weight = (plan->kept_bits ? 1 : place.factor) << 8;
    const uint32_t mask = plan->kept_bits | plan->moved_bits / place.factor;
    CgsPick *pick = &mosaic->pick[i / 2];

    pick->bytes |= place.bytes << 8 * (i % 2);
    pick->mask |= mask << 16 * (i % 2);
    pick->weights[i % 2] = place.factor | high_weight << 16;
  }
  mosaic->far_byte = low | high;
  /* The left sample comes as the last two bytes of its macropixel, and the
   * right one as a byte in each of two registers. */
  mosaic->left_bytes = (plan->packed[count - 1].bytes - 0x11 * (count - 1))
      << 8;
  mosaic->right_bytes = low == 0 ? 0x40 : 0x04;
}

static void
describe_site (CgsMosaic *mosaic, const CgsPlan *plan, int row, int column)
{
  const int32_t *taps = plan->bayer[row ^ plan->green_first][column];
  /* A sample's own tap is four times its colour's weight. */
  const uint32_t weight = (uint16_t) (taps[0] / 4);

  if (plan->in == CGS_U8) {
    mosaic->weights[row][column] = weight << 16 * column;
    return;
  }
  for (int i = 0; i < 4; i++)
    mosaic->taps[row][column][i] = (float) taps[i] * TAP_FACTOR;
}

CgsMosaic
cgs_mosaic (const CgsJob *job, int32_t first_y, int32_t last_y)
{
  const CgsPlan *plan = &job->plan;
  CgsMosaic mosaic = { .in_width = job->in_width,
    .lead = (first_y ^ plan->green_first) & 1,
    .last_y = last_y,
    .above = (int32_t) cgs_before (first_y),
    .below = (int32_t) cgs_after (last_y, job->in_height),
    .scale = plan->scale * (plan->in == CGS_U8 ? 1 : SCALE_FACTOR) };

  if (cgs_macropixel_samples (plan->in) > 1)
    describe_packing (&mosaic, plan);
  for (int site = 0; site < 4; site++)
    describe_site (&mosaic, plan, site / 2, site % 2);
  return mosaic;
}
