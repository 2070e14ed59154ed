/* Lookups and commits whose whole struct can be copied, and whose only answer to a refusal is an
 * alert. The caller's struct may be on its stack. */
#pragma once

#include <lludp/events.h>

#include "viewer/lookup.h"

/* The first member of the caller's own struct. Only `commit.write` is for the caller to set. */
struct change {
    struct commit commit;
    const char *action; /* for "Cannot ACTION: cause." */
    /* If set, puts right what the viewer had assumed, after a refusal. */
    void (*undo)(lludp_client *client, const struct change *change);
};

void requests_change(struct region *region, lludp_client *client, const struct change *change,
                     size_t size);
void requests_look_up(lludp_client *client, const struct lookup *lookup, size_t size);

/* Copies a user's text into the change, or else refuses the change. */
bool requests_take_text(lludp_client *client, const struct change *change, char *out, size_t size,
                        const char *text);

/* Reads a GenericMessage's parameter. False if it is missing or is no id. */
bool requests_read_id(const lludp_method_call *call, size_t index, lludp_uuid *id);
