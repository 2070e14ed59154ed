/* CoarseLocationUpdate: the dots on the minimap. The message replaces the viewer's whole list and
 * must fit one datagram, so in a crowd each viewer is told of the avatars nearest to it. */
#pragma once

#include "stream/scene.h"

enum { COARSE_AVATARS_MAX = 60 };

/* To every view that has started and whose viewer is reading. */
void coarse_send_to_all(const struct scene *scene, uint32_t region_size_m);
