/* A mesh model as a viewer uploads it: lists of meshes and textures, and the instances that place
 * them. Each instance becomes a prim, the first one the root. */
#pragma once

#include <lludp/llsd.h>

#include "world/prim.h"

enum { MODEL_MAX_INSTANCES = 256, MODEL_MAX_FACES = 8 };

struct model_part {
    lludp_uuid asset_id; /* new */
    lludp_bytes content; /* in the LLSD, and unchecked; a texture's may be empty */
};

struct model {
    struct model_part *parts; /* the meshes, then the textures */
    size_t mesh_count, texture_count;
    struct object *object;
};

/* Who makes it, and what the root is called. */
struct model_details {
    lludp_uuid creator_id;
    const char *name, *description;
    struct permissions permissions;
    int64_t created_unix_s;
};

/* Fills `model`, which starts as zeros and is to be freed whatever the result. A faulty model is
 * ERROR_REFUSED. */
bool model_read(const lludp_llsd *resources, const struct model_details *details,
                struct model *model, struct error *error);
void model_free(struct model *model);
