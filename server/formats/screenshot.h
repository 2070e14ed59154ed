/* A viewer's picture in a form that browsers show. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Slow. `png` starts empty. A picture that is not plain JPEG 2000 is ERROR_REFUSED. */
bool screenshot_to_png(lludp_bytes jpeg2000, struct buffer *png, struct error *error);
