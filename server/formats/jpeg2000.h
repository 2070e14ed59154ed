/* Decoding textures that anyone may have made. */
#pragma once

#include <lludp/types.h>
#include <openjpeg.h>

/* Whether it is a picture of 3 to 5 channels of 8 bits, in a layout that is safe to decode. */
bool jpeg2000_is_plain(lludp_bytes texture, uint32_t max_side);

enum jpeg2000_size { JPEG2000_WHOLE, JPEG2000_SMALLEST };

/* Of a plain one, which may be cut short. NULL on failure; else for opj_image_destroy(). */
opj_image_t *jpeg2000_decode(lludp_bytes texture, enum jpeg2000_size size);
