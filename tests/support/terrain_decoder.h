/* Reads the Data field of LayerData as a viewer does. It shares no code with the encoder. */
#pragma once

#include <lludp/types.h>

struct terrain_decoder {
    lludp_bytes data;
    size_t bit_position;
    uint8_t layer_type;
    bool failed; /* the data ended before its end mark */
};

struct decoded_patch {
    unsigned x, y;
    float heights[256]; /* east fastest, then north */
};

struct terrain_decoder terrain_decoder_of(lludp_bytes data);

/* False at the end mark, or on failure. */
bool terrain_decoder_next(struct terrain_decoder *decoder, struct decoded_patch *patch);
