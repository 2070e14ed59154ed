/* The prims' properties that one viewer is owed. Like entities they are sent as state: read from
 * the host as they leave, with one version of each in flight at a time. */
#pragma once

#include "circuit/circuit.h"
#include "stream/scene.h"

enum { PROPERTIES_OWED_MAX = 65536 };

struct properties {
    const struct scene *scene;
    struct circuit *circuit;
    const lludp_client *client;
    struct id_map states; /* by request and local id */
    struct ring queue;    /* a local id, then its request */
};

lludp_status properties_owe(struct properties *properties, uint32_t local_id);
lludp_status properties_owe_family(struct properties *properties, uint32_t local_id,
                                   uint32_t request_flags);

/* At most one datagram, in the Task category. */
void properties_send(struct properties *properties);
void properties_free(struct properties *properties);
