#include "formats/texture_colour.h"

#include "formats/jpeg2000.h"

enum { COLOUR_CHANNELS = 3, OPACITY_CHANNEL = 3 };

static bool has_plane(const opj_image_t *image, unsigned index)
{
    return index < image->numcomps && image->comps[index].data &&
           image->comps[index].w == image->comps[0].w && image->comps[index].h == image->comps[0].h;
}

static float value_at(const opj_image_t *image, unsigned plane, size_t index)
{
    return glm_clamp_zo((float)image->comps[plane].data[index] / UINT8_MAX);
}

static bool average(const opj_image_t *image, vec4s *colour)
{
    if (!has_plane(image, 0) || !has_plane(image, 1) || !has_plane(image, 2))
        return false;
    const size_t count = (size_t)image->comps[0].w * image->comps[0].h;
    const bool has_opacity = has_plane(image, OPACITY_CHANNEL);
    double sums[COLOUR_CHANNELS] = {0}, weight = 0;
    for (size_t i = 0; i < count; i++) {
        const float opacity = has_opacity ? value_at(image, OPACITY_CHANNEL, i) : 1;
        weight += opacity;
        for (unsigned plane = 0; plane < COLOUR_CHANNELS; plane++)
            sums[plane] += opacity * value_at(image, plane, i);
    }
    *colour = glms_vec4_zero();
    if (weight > 0)
        *colour = (vec4s){{(float)(sums[0] / weight), (float)(sums[1] / weight),
                           (float)(sums[2] / weight), (float)(weight / (double)count)}};
    return count > 0;
}

bool texture_colour(lludp_bytes texture, vec4s *colour)
{
    if (!jpeg2000_is_plain(texture, TEXTURE_COLOUR_MAX_SIDE_PIXELS))
        return false;
    opj_image_t *image = jpeg2000_decode(texture, JPEG2000_SMALLEST);
    const bool is_read = image && average(image, colour);
    opj_image_destroy(image);
    return is_read;
}
