/* Requests from other threads, as letters. */
#include "region/region.h"

#include <stdlib.h>

#include "region/agents.h"

const struct region_identity *region_identity(const struct region *region)
{
    return &region->identity;
}

struct arrival_letter {
    struct letter letter;
    struct region *region;
    struct region_arrival arrival;
    void (*done)(const struct region_admission *admission, void *context);
    void *context;
};

static void deliver_arrival(struct letter *letter)
{
    struct arrival_letter *request = (struct arrival_letter *)letter;
    struct region_admission admission = agents_admit(request->region, &request->arrival);
    request->done(&admission, request->context);
    free(request);
}

void region_expect_agent(struct region *region, const struct region_arrival *arrival,
                         void (*done)(const struct region_admission *admission, void *context),
                         void *context)
{
    struct arrival_letter *request = malloc(sizeof *request);
    if (request) {
        *request =
            (struct arrival_letter){{.deliver = deliver_arrival}, region, *arrival, done, context};
        if (mailbox_post(&region->mailbox, &request->letter))
            return;
    }
    free(request);
    struct region_admission admission = {
        .refusal = "The region is busy or shutting down. Try again in a moment."};
    done(&admission, context);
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

struct hover_letter {
    struct letter letter;
    struct region *region;
    lludp_uuid session_id;
    float height_m;
};

static void deliver_hover(struct letter *letter)
{
    struct hover_letter *hover = (struct hover_letter *)letter;
    const struct region_observer *observer = &hover->region->observer;
    struct agent *agent = agents_find(hover->region, hover->session_id);
    if (agent && agent->hover_height_m != hover->height_m) {
        agent->hover_height_m = hover->height_m;
        observer->appearance_changed(agent, observer->context);
    }
    free(hover);
}

bool region_set_hover_height(struct region *region, lludp_uuid session_id, float height_m)
{
    struct hover_letter *hover = malloc(sizeof *hover);
    if (!hover)
        return false;
    *hover = (struct hover_letter){{.deliver = deliver_hover}, region, session_id, height_m};
    if (mailbox_post(&region->mailbox, &hover->letter))
        return true;
    free(hover);
    return false;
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
