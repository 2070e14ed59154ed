/* A set of ids, in the C library's balanced tree. */
#include "archive/id_set.h"

#include <search.h>
#include <stdlib.h>

#include "base/ids.h"

bool id_set_has(const struct id_set *set, lludp_uuid id)
{
    return tfind(&id, &set->tree, ids_compare) != NULL;
}

bool id_set_add(struct id_set *set, lludp_uuid id)
{
    lludp_uuid *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = id;
    lludp_uuid *const *found = tsearch(copy, &set->tree, ids_compare);
    if (!found || *found != copy)
        free(copy);
    return found != NULL;
}

void id_set_free(struct id_set *set)
{
    tdestroy(set->tree, free);
    set->tree = NULL;
}
