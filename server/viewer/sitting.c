/* Sitting on objects. Sitting on the ground and standing up come as control flags.
 *
 * A seat at hand is taken at once, and no AgentSit follows. For one further off the viewer walks
 * its avatar there, and then sends AgentSit. */
#include "region/avatars.h"
#include "viewer/alerts.h"
#include "viewer/subjects.h"

static void respond(lludp_client *client, const struct seat *seat, bool must_walk)
{
    const struct sit_target target = prim_sit_target(seat->prim);
    /* The camera's offsets are relative to the prim that is named, as is the place to walk to. */
    const struct prim *named = must_walk ? object_root(seat->prim->object) : seat->prim;
    const bool has_camera = named == seat->prim;
    const lludp_avatar_sit_response response = {
        .id = named->id,
        .auto_pilot = must_walk,
        .sit_position = seat->position,
        .sit_rotation = seat->rotation,
        .camera_eye_offset = has_camera ? target.camera_eye : (lludp_vec3){0},
        .camera_at_offset = has_camera ? target.camera_focus : (lludp_vec3){0},
    };
    lludp_send_avatar_sit_response(client, &response);
}

static void try_to_sit(struct region *region, struct visit *visit, struct sit_request request)
{
    struct seat seat;
    struct error error;
    const enum sit_outcome outcome = avatars_sit(region, visit->agent, request, &seat, &error);
    request.may_walk = false;
    visit->awaited_seat = outcome == SIT_AFTER_WALKING ? request : (struct sit_request){0};
    if (outcome == SIT_REFUSED)
        alert_refusal(visit->client, "sit there", &error);
    else
        respond(visit->client, &seat, outcome == SIT_AFTER_WALKING);
}

static void on_request(lludp_client *client, const lludp_agent_request_sit *message, void *context)
{
    const struct frontend *frontend = context;
    try_to_sit(frontend->region, visit_of(client),
               (struct sit_request){message->target_id, message->offset, .may_walk = true});
}

static void on_sit(lludp_client *client, const lludp_agent_sit *message, void *context)
{
    (void)message;
    const struct frontend *frontend = context;
    struct visit *visit = visit_of(client);
    if (!lludp_uuid_is_null(visit->awaited_seat.prim_id))
        try_to_sit(frontend->region, visit, visit->awaited_seat);
}

void sitting_subscribe(struct frontend *frontend)
{
    lludp_on_agent_request_sit(frontend->lludp, on_request, frontend);
    lludp_on_agent_sit(frontend->lludp, on_sit, frontend);
}
