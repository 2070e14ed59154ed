/* Unpacking zlib streams from outside. */
#pragma once

#include "base/buffer.h"

/* Appends to `unpacked`. False if the stream is damaged, if memory runs out, which sets
 * `unpacked->failed`, or once `unpacked` has grown past `max_bytes`. */
bool inflate_bytes(lludp_bytes packed, size_t max_bytes, struct buffer *unpacked);
