/* Moving what an archive holds as it is loaded. */
#include "archive/import_offset.h"

#include <limits.h>
#include <math.h>

void offset_point(lludp_vec3 *point, lludp_vec3 offset_m)
{
    *point = (lludp_vec3){point->x + offset_m.x, point->y + offset_m.y, point->z + offset_m.z};
}

static bool is_inside(long x, long y, long side)
{
    return x >= 0 && x < side && y >= 0 && y < side;
}

size_t offset_terrain(struct terrain *terrain, const struct terrain *heights, lludp_vec3 offset_m)
{
    const long side = heights->size_m, east = lroundf(offset_m.x), north = lroundf(offset_m.y);
    size_t clamped_count = 0;
    for (long i = 0; i < side * side; i++) {
        const long x = i % side + east, y = i / side + north;
        if (is_inside(x, y, terrain->size_m))
            clamped_count += !terrain_set_height(terrain, (uint32_t)x, (uint32_t)y,
                                                 heights->heights[i] + offset_m.z);
    }
    return clamped_count;
}

bool offset_parcel(const struct land *land, struct parcel *parcel, struct buffer *bitmap,
                   lludp_vec3 offset_m, struct error *error)
{
    const long cell_count = (long)bitmap->size * CHAR_BIT, side = lround(sqrt((double)cell_count));
    /* The land refuses a bitmap that is no square. */
    if (offset_is_zero(offset_m) || side * side != cell_count)
        return true;
    struct buffer moved = {0};
    if (!buffer_extend(&moved, land_bitmap_size(land)))
        return error_no_memory(error);
    memset(moved.data, 0, moved.size);
    const long east = lroundf(offset_m.x / LAND_CELL_M), north = lroundf(offset_m.y / LAND_CELL_M);
    for (long i = 0; i < cell_count; i++) {
        const long x = i % side + east, y = i / side + north, cell = y * land->cells_per_side + x;
        if (bitmap->data[i / CHAR_BIT] >> i % CHAR_BIT & 1 && is_inside(x, y, land->cells_per_side))
            moved.data[cell / CHAR_BIT] |= (uint8_t)(1U << cell % CHAR_BIT);
    }
    buffer_free(bitmap);
    *bitmap = moved;
    /* Zeros mean that it has none. */
    if (!offset_is_zero(parcel->landing_position))
        offset_point(&parcel->landing_position, offset_m);
    return true;
}
