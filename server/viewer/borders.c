/* Telling a viewer of the regions next door, and what a region needs to know of a viewer's sight.
 */
#include "base/address.h"
#include "viewer/event_queue.h"
#include "viewer/subjects.h"

void borders_make_child(struct agent *agent, void *context)
{
    const struct frontend *frontend = context;
    struct visit *visit = agent->viewer;
    lludp_client_make_child(visit->client);
    lludp_entity_remove(frontend->lludp, agent->avatar.local_id);
    lludp_client_set_tracked_agent(visit->client, (lludp_uuid){0});
    visit->tracked_id = (lludp_uuid){0};
    visit->controls = (struct controls){0};
    visit->awaited_seat = (struct sit_request){0};
    visit->parcels_entered = 0; /* the one number that a viewer takes after any other region's */
    visit->has_settled = false;
}

struct viewing borders_viewing_of(const struct agent *agent)
{
    const struct visit *visit = agent->viewer;
    const lludp_client_statistics statistics = lludp_client_statistics_of(visit->client);
    return (struct viewing){
        .viewpoint = lludp_client_viewpoint(visit->client),
        .requested_bytes_per_s = statistics.requested_bytes_per_s,
        .bytes_sent = statistics.bytes_sent,
        .is_connected = lludp_client_stage(visit->client) != LLUDP_STAGE_EXPECTED,
        .has_settled = visit->has_settled,
    };
}

void borders_set_viewing(struct agent *agent, const lludp_viewpoint *viewpoint,
                         uint32_t bytes_per_s)
{
    if (viewpoint)
        lludp_client_set_viewpoint(client_of(agent), viewpoint);
    lludp_client_set_bandwidth(client_of(agent), bytes_per_s);
}

bool borders_open(struct agent *agent, const struct region_contact *contact, void *context)
{
    const struct frontend *frontend = context;
    const lludp_enable_simulator enable = {contact->handle, contact->address.ip,
                                           contact->address.port, contact->size_m, contact->size_m};
    if (lludp_send_enable_simulator(client_of(agent), &enable) != LLUDP_OK)
        return false;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "agent-id", lludp_llsd_uuid(agent->actor.id));
    lludp_llsd_set(body, "sim-ip-and-port",
                   lludp_llsd_string(address_format(contact->address).text));
    lludp_llsd_set(body, "seed-capability", lludp_llsd_string(contact->seed_url));
    const lludp_status status = event_queue_push(frontend->events, agent->session.session_id,
                                                 "EstablishAgentCommunication", body);
    lludp_llsd_free(body);
    return status == LLUDP_OK;
}
