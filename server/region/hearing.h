/* Who hears local chat, on both sides of a border. For the region's thread. */
#pragma once

#include "region/state.h"

/* The speaker has arrived. */
void hearing_spread(struct region *region, const struct agent *speaker,
                    const struct chat_line *line);

void hearing_take_line(struct region *region, struct agent *recipient, const struct notice *notice);
