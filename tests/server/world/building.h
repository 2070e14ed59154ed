/* Objects and worlds for tests. */
#pragma once

#include "support/testing.h"
#include "world/world.h"

static inline lludp_bytes bytes_of_text(const char *text)
{
    return (lludp_bytes){(const uint8_t *)text, strlen(text)};
}

/* One-metre boxes with random ids, the root at 10, 20, 30. The caller owns it. */
struct object *build_boxes(size_t prim_count);

/* The same, and the world owns it. */
struct object *add_boxes(struct world *world, size_t prim_count);

/* Makes it the only entry of the extra parameters. */
void set_extra_param(struct prim *prim, uint16_t type, const uint8_t *data, uint32_t size);

/* Fixtures whose state is a world of 256 m, with level land and no parcels. */
int world_set_up(void **state);
int world_tear_down(void **state);
