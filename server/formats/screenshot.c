#include "formats/screenshot.h"

#include <png.h>
#include <stdlib.h>

#include "formats/jpeg2000.h"

enum { MAX_SIDE = 2048, CHANNELS = 3 };

/* NULL without memory. */
static uint8_t *interleave(const opj_image_t *image, size_t pixel_count)
{
    uint8_t *pixels = calloc(pixel_count, CHANNELS);
    for (size_t channel = 0; pixels && channel < CHANNELS; channel++) {
        const OPJ_INT32 *samples = image->comps[channel].data;
        for (size_t i = 0; samples && i < pixel_count; i++)
            pixels[i * CHANNELS + channel] = (uint8_t)samples[i];
    }
    return pixels;
}

bool screenshot_to_png(lludp_bytes jpeg2000, struct buffer *png, struct error *error)
{
    opj_image_t *image =
        jpeg2000_is_plain(jpeg2000, MAX_SIDE) ? jpeg2000_decode(jpeg2000, JPEG2000_WHOLE) : NULL;
    if (!image)
        return error_set_kind(error, ERROR_REFUSED, "the picture cannot be decoded");
    png_image form = {.version = PNG_IMAGE_VERSION,
                      .width = image->comps[0].w,
                      .height = image->comps[0].h,
                      .format = PNG_FORMAT_RGB,
                      .flags = PNG_IMAGE_FLAG_FAST};
    uint8_t *pixels = interleave(image, (size_t)form.width * form.height);
    opj_image_destroy(image);
    /* NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): libpng's own sum */
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(form);
    const bool is_written = pixels && buffer_extend(png, size) &&
                            png_image_write_to_memory(&form, png->data, &size, 0, pixels, 0, NULL);
    free(pixels);
    png->size = is_written ? size : 0;
    return is_written || error_no_memory(error);
}
