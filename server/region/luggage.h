/* What an avatar takes to another region that the database does not know already. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "world/attachments.h"

enum { LUGGAGE_FROZEN_FOR_GOOD = INT32_MAX };

/* A place on a prim that the target has too. */
struct carried_seat {
    lludp_uuid prim_id; /* null for none */
    bool is_on_target;
    lludp_vec3 position;
    lludp_quat rotation;
};

struct carried_attachment {
    struct object *object; /* with its `item_id` */
    bool is_unsaved;       /* that item may be older */
};

struct luggage {
    struct momentum momentum; /* in the target's frame */
    struct animations animations;
    struct carried_seat seat;
    uint32_t frozen_ms; /* from now on */
    bool uses_god_powers;
    size_t attachment_count;
    struct carried_attachment attachments[ATTACHMENTS_MAX];
};

/* Replaces what `out` held, and fails it without memory. */
void luggage_encode(struct buffer *out, const struct luggage *luggage);

/* The attachments are then the luggage's own, also after a failure. They have no local ids. */
bool luggage_decode(lludp_bytes stored, lludp_uuid owner_id, struct luggage *luggage,
                    struct error *error);
void luggage_free(struct luggage *luggage);
