/* Linksets grouped by place and size, so that a viewer can be sent the nearest and largest first by
 * ordering a few hundred groups, not every prim. One further cell lists the avatars. */
#pragma once

#include <lludp/entity.h>

struct cell {
    uint32_t *slots;
    uint32_t count, capacity;
    lludp_subject bounds; /* only grows while the cell has members */
};

struct cells {
    struct cell *cells; /* `count` of linksets, then the avatars' */
    uint16_t count;
    uint16_t side;
    float cells_per_m;
};

bool cells_init(struct cells *cells, uint32_t region_size_m);
void cells_free(struct cells *cells);

uint16_t cells_index_for(const struct cells *cells, lludp_vec3 position, float radius_m);

static inline struct cell *cells_avatars(const struct cells *cells)
{
    return &cells->cells[cells->count];
}

/* The new member's place is the last. False without memory. */
bool cell_add(struct cell *cell, uint32_t slot);
void cell_cover(struct cell *cell, lludp_vec3 position, float radius_m);

/* Returns the slot that has moved into that place, or the removed one if it was the last. */
uint32_t cell_remove(struct cell *cell, uint32_t place);

/* From a point to the nearest and the farthest spot of a subject's box. */
float subject_nearest_m(const lludp_subject *subject, lludp_vec3 point);
float subject_farthest_m(const lludp_subject *subject, lludp_vec3 point);
