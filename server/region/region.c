/* Requests from other threads, as letters. */
#include "region/region.h"

#include <stdlib.h>

#include "region/agents.h"

const struct region_identity *region_identity(const struct region *region)
{
    return &region->identity;
}

struct seed_letter {
    struct letter letter;
    struct region *region;
    lludp_uuid session_id;
    uint32_t features;
};

static void deliver_seed(struct letter *letter)
{
    struct seed_letter *seed = (struct seed_letter *)letter;
    struct agent *agent = agents_find(seed->region, seed->session_id);
    if (agent)
        seed->region->observer.agent_seeded(agent, seed->features);
    free(seed);
}

/* If the letter is refused, the viewer gets the scene a few seconds late and in its plainest form.
 */
void region_seed_answered(struct region *region, const struct session *session, uint32_t features)
{
    struct seed_letter *seed = malloc(sizeof *seed);
    if (!seed)
        return;
    *seed = (struct seed_letter){{.deliver = deliver_seed}, region, session->session_id, features};
    if (!mailbox_post(&region->mailbox, &seed->letter))
        free(seed);
}

struct errand_letter {
    struct letter letter;
    struct region *region;
    lludp_uuid session_id;
    region_errand *errand;
    void *context;
};

static void deliver_errand(struct letter *letter)
{
    struct errand_letter *call = (struct errand_letter *)letter;
    call->errand(agents_find(call->region, call->session_id), call->region->observer.context,
                 call->context);
    free(call);
}

bool region_call(struct region *region, lludp_uuid session_id, region_errand *errand, void *context)
{
    struct errand_letter *call = malloc(sizeof *call);
    if (!call)
        return false;
    *call =
        (struct errand_letter){{.deliver = deliver_errand}, region, session_id, errand, context};
    if (mailbox_post(&region->mailbox, &call->letter))
        return true;
    free(call);
    return false;
}
