#include "formats/sculpt_texture.h"

#include "formats/jpeg2000.h"
#include "geometry/sculpt.h"

static bool map_of(const opj_image_t *image, struct sculpt_map *map)
{
    if (!image || image->numcomps < 3)
        return false;
    *map = (struct sculpt_map){.width = image->comps[0].w, .height = image->comps[0].h};
    for (int i = 0; i < 3; i++) {
        const opj_image_comp_t *plane = &image->comps[i];
        if (!plane->data || plane->w != map->width || plane->h != map->height)
            return false;
        map->planes[i] = plane->data;
    }
    return map->width > 0 && map->height > 0;
}

struct solid *sculpt_texture_solid(lludp_bytes texture, const struct recipe *recipe,
                                   struct error *error)
{
    if (texture.size > SCULPT_MAX_BYTES || !jpeg2000_is_plain(texture, SCULPT_MAX_SIDE_PIXELS)) {
        error_set_kind(error, ERROR_REFUSED,
                       "it is no plain colour picture in JPEG 2000 of at most %d pixels a side",
                       SCULPT_MAX_SIDE_PIXELS);
        return NULL;
    }
    opj_image_t *image = jpeg2000_decode(texture, JPEG2000_WHOLE);
    struct sculpt_map map;
    struct solid *solid = NULL;
    if (map_of(image, &map)) {
        solid = sculpt_solid(&map, recipe);
        if (!solid)
            error_no_memory(error);
    } else {
        error_set_kind(error, ERROR_REFUSED, "its picture is damaged");
    }
    opj_image_destroy(image);
    return solid;
}
