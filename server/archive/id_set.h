/* A set of ids. All zeros is an empty one. */
#pragma once

#include <lludp/types.h>

struct id_set {
    void *tree;
};

bool id_set_has(const struct id_set *set, lludp_uuid id);
/* False without memory. */
bool id_set_add(struct id_set *set, lludp_uuid id);
void id_set_free(struct id_set *set);
