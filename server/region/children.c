#include "region/children.h"

#include <stdlib.h>

bool children_prepare(struct region *region, struct agent *agent, lludp_uuid root_region_id)
{
    (void)region;
    agent->child = malloc(sizeof *agent->child);
    if (agent->child)
        *agent->child = (struct child){.root_region_id = root_region_id};
    return agent->child;
}

void children_release(struct agent *agent)
{
    free(agent->child);
    agent->child = NULL;
}

void children_hold(struct agent *agent, lludp_time_ms until_ms)
{
    agent->child->held_until_ms = until_ms;
}
