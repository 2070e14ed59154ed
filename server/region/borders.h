/* The round that keeps children (children.h) and outlooks (outlooks.h) up to date. It looks at
 * where avatars are, so a step costs nothing more, and its timer runs only while someone here has a
 * running neighbour or looks in. For the region's thread. */
#pragma once

#include "region/state.h"

enum { BORDERS_ROUND_MS = 500 };

/* After anything that may give the round work. */
void borders_wake(struct region *region);
/* When it is known to have some. */
void borders_start(struct region *region);

void borders_take_news(struct region *region, struct agent *recipient, const struct notice *notice);
