/* Day cycles, in the LLSD of viewers: `frames` holds skies and waters by name, and each of the
 * `tracks` says when in the day they apply. */
#pragma once

#include <lludp/llsd.h>

#include "base/error.h"

enum {
    DAY_WATER_TRACK = 0,
    DAY_GROUND_TRACK = 1, /* the sky at ground level; those higher up follow */
    DAY_TRACK_COUNT = 5,
    DAY_EVERY_TRACK = -1,
    DAY_MAX_KEYFRAMES = 56,        /* in a track; viewers drop the rest */
    DAY_MAX_FRAME_BYTES = 8 << 10, /* in binary LLSD; a viewer's sky has about 2 kB */
};

/* A new cycle: `day` with one track, or DAY_EVERY_TRACK, taken from `setting`. That is a day cycle,
 * or a sky or water, which then lasts all day. NULL, with ERROR_REFUSED, if viewers would reject
 * the result or it holds a number that is not finite. */
lludp_llsd *day_cycle_compose(const lludp_llsd *day, const lludp_llsd *setting, int track,
                              struct error *error);
