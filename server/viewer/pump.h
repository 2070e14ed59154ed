/* Drives a lludp_region and its UDP socket from a libuv loop.
 *
 * The region is updated whenever the loop is about to wait, so whatever any callback has told the
 * library leaves in the same turn. */
#pragma once

#include <lludp/udp.h>
#include <uv.h>

#include "base/error.h"

struct pump;

/* Before the loop runs. */
struct pump *pump_create(uv_loop_t *loop, lludp_region *region, lludp_address address,
                         struct error *error);

/* Calls `emptied` in each turn, from now on, in which the region has no client left. */
void pump_await_empty(struct pump *pump, void (*emptied)(void *context), void *context);

lludp_udp_statistics pump_statistics(const struct pump *pump);

/* After the loop has stopped. Its memory goes when the loop is closed. Takes NULL. */
void pump_destroy(struct pump *pump);
