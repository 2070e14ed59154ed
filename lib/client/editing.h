/* The editing messages that need memory or interpretation: ObjectImage, DeRezObject and
 * MultipleObjectUpdate. */
#pragma once

#include "base/id_map.h"

#include <lludp/events.h>

enum {
    EDITING_MEMORY_MS = 30000,
    IMAGE_PRIMS_MAX = 32768,
    DE_REZ_SETS_MAX = 8,
};

/* The parts of one DeRezObject that have come so far. Unused while `part_count` is 0. */
struct de_rez_set {
    lludp_uuid transaction_id;
    lludp_time_ms added_at;
    unsigned part_count;
    uint8_t parts_seen[(UINT8_MAX + 1) / 8];
    lludp_de_rez_object_object_data *objects;
    size_t object_count;
};

/* All zeros is an empty one. */
struct editing {
    struct id_map image_sequences, image_times; /* of each prim's last ObjectImage */
    lludp_time_ms imaged_at;
    struct de_rez_set *de_rez_sets; /* DE_REZ_SETS_MAX of them, or NULL */
};

/* Copies out the blocks that no later datagram has overtaken, and returns their number. */
size_t editing_gate_images(struct editing *editing, const lludp_object_image *image,
                           uint32_t sequence, lludp_time_ms now,
                           lludp_object_image_object_data fresh[UINT8_MAX]);

/* Adds one part. `*complete` is its set once that is whole, to be dropped after use, or NULL. */
lludp_status editing_gather_de_rez(struct editing *editing, const lludp_de_rez_object *part,
                                   lludp_time_ms now, struct de_rez_set **complete);
void editing_drop_de_rez(struct de_rez_set *set);

/* Frees what is older than EDITING_MEMORY_MS; all of it for LLUDP_NEVER. */
void editing_expire(struct editing *editing, lludp_time_ms now);

/* False if the block is cut short or holds a number that is not finite. */
bool editing_read_transform(const lludp_multiple_object_update_object_data *block,
                            lludp_object_transform *transform);
