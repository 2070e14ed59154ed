/* Teleports to a location, to a landmark and home. A viewer waits behind its teleport screen, so
 * every request is answered. */
#include "region/teleports.h"

#include <stdlib.h>

#include "grid/landmarks.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"
#include "world/geometry.h"

/* The protocol's teleport flags. */
enum {
    VIA_LURE = 1 << 2,
    VIA_LANDMARK = 1 << 3,
    VIA_LOCATION = 1 << 4,
    VIA_HOME = 1 << 5,
    IS_FLYING = 1 << 13,
    FORCE_REDIRECT = 1 << 15,
    WITHIN_REGION = 1 << 17,
};

static const uint32_t FLAGS[] = {
    [TELEPORT_TO_LOCATION] = VIA_LOCATION,
    [TELEPORT_TO_LANDMARK] = VIA_LANDMARK,
    [TELEPORT_HOME] = VIA_HOME,
    [TELEPORT_INVITED] = VIA_LURE,
    [TELEPORT_FORCED] = FORCE_REDIRECT,
};

/* A viewer turns its avatar towards LookAt, which it takes for a direction. */
void teleports_announce(struct agent *agent, enum teleport_way way)
{
    const struct body *body = &agent->avatar.body;
    const lludp_teleport_local message = {
        .agent_id = agent->session.agent_id,
        .position = body->motion.position,
        .look_at = body_facing(body),
        .teleport_flags =
            FLAGS[way] | WITHIN_REGION | (body->footing == FOOTING_FLIGHT ? IS_FLYING : 0),
    };
    lludp_send_teleport_local(client_of(agent), &message);
}

void teleports_refuse(lludp_client *client, const struct error *error)
{
    struct refusal_text refusal;
    alert_word_refusal(&refusal, "teleport", error);
    const lludp_teleport_failed message = {.agent_id = lludp_client_agent_id(client),
                                           .reason = refusal.text};
    lludp_send_teleport_failed(client, &message);
}

/* LookAt is a direction, or nothing, or else a place close to the target. */
static lludp_vec3 direction_of(const lludp_teleport_location_request *request,
                               const struct agent *agent)
{
    const vec3s look_at = to_glm(request->look_at);
    if (look_at.x == 0 && look_at.y == 0)
        return agent->has_arrived ? body_facing(&agent->avatar.body) : request->look_at;
    const vec3s from_target = glms_vec3_sub(look_at, to_glm(request->position));
    return from_glm(glms_vec3_norm2(from_target) < glms_vec3_norm2(look_at) ? from_target
                                                                            : look_at);
}

/* The handle may name any 256 m cell of a large region, with the position relative to that. */
static void on_location(lludp_client *client, const lludp_teleport_location_request *request,
                        void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    const struct region_identity *identity = &region->identity;
    const uint32_t east_m = (uint32_t)(request->region_handle >> 32) - identity->x_m;
    const uint32_t north_m = (uint32_t)request->region_handle - identity->y_m;
    struct account_place place = {.look_at = direction_of(request, agent_of(client))};
    if (east_m < identity->size_m && north_m < identity->size_m) {
        place.region_id = identity->id;
        place.position = (lludp_vec3){request->position.x + (float)east_m,
                                      request->position.y + (float)north_m, request->position.z};
    }
    struct error error;
    if (!teleports_move(region, agent_of(client), TELEPORT_TO_LOCATION, place, &error))
        teleports_refuse(client, &error);
}

struct landmark_lookup {
    struct lookup lookup;
    struct region *region;
    lludp_uuid asset_id;
    struct landmark landmark;
    bool is_found;
    struct error error;
};

static bool read_landmark(struct db *db, void *context, struct error *error)
{
    struct landmark_lookup *lookup = context;
    lookup->is_found = landmarks_load(db, lookup->asset_id, &lookup->landmark, &lookup->error);
    *error = lookup->error;
    return lookup->is_found || error->kind == ERROR_NOT_FOUND;
}

static void follow_landmark(lludp_client *client, const struct lookup *done)
{
    const struct landmark_lookup *lookup = (const struct landmark_lookup *)done;
    const struct account_place place = {.region_id = lookup->landmark.region_id,
                                        .position = lookup->landmark.position};
    struct error error = lookup->error;
    if (!lookup->is_found ||
        !teleports_move(lookup->region, agent_of(client), TELEPORT_TO_LANDMARK, place, &error))
        teleports_refuse(client, &error);
}

/* The null landmark is home. */
static void on_landmark(lludp_client *client, const lludp_teleport_landmark_request *request,
                        void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct error error;
    if (lludp_uuid_is_null(request->landmark_id)) {
        if (!teleports_go_home(region, agent_of(client), &error))
            teleports_refuse(client, &error);
        return;
    }
    struct landmark_lookup *lookup = malloc(sizeof *lookup);
    if (!lookup) {
        error_no_memory(&error);
        teleports_refuse(client, &error);
        return;
    }
    *lookup = (struct landmark_lookup){
        .lookup = {.read = read_landmark, .reply = follow_landmark, .replies_anyway = true},
        .region = region,
        .asset_id = request->landmark_id};
    lookup_start(client, &lookup->lookup);
}

/* A teleport within the region is over before it can be cancelled, and the viewer has already
 * taken its screen down. It is told where its avatar is, in case the two crossed. */
static void on_cancel(lludp_client *client, const lludp_teleport_cancel *request, void *context)
{
    (void)request;
    const struct agent *agent = agent_of(client);
    if (agent->has_arrived)
        lludp_entity_changed(((struct frontend *)context)->lludp, agent->avatar.local_id,
                             LLUDP_CHANGED_DESCRIPTION);
}

void teleports_subscribe(struct frontend *frontend)
{
    lludp_on_teleport_location_request(frontend->lludp, on_location, frontend);
    lludp_on_teleport_landmark_request(frontend->lludp, on_landmark, frontend);
    lludp_on_teleport_cancel(frontend->lludp, on_cancel, frontend);
}
