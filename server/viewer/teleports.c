/* Teleports to a location, to a landmark and home. A viewer waits behind its teleport screen, so
 * every request is answered. */
#include "region/teleports.h"

#include <stdlib.h>

#include "grid/directory.h"
#include "grid/landmarks.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"
#include "world/geometry.h"

enum { WITHIN_REGION = 1 << 17 }; /* a teleport flag */

/* A viewer turns its avatar towards LookAt, which it takes for a direction. */
void teleports_announce(struct agent *agent, enum teleport_way way)
{
    const struct body *body = &agent->avatar.body;
    const lludp_teleport_local message = {
        .agent_id = agent->session.agent_id,
        .position = body->motion.position,
        .look_at = body_facing(body),
        .teleport_flags = journeys_teleport_flags(agent, way) | WITHIN_REGION,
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

/* Finds the region of a location or of a landmark. */
struct place_lookup {
    struct lookup lookup;
    struct region *region;
    enum teleport_way way;
    uint64_t handle;
    lludp_uuid asset_id;
    struct account_place place;
    bool is_found;
    struct error error;
};

/* The handle may name any 256 m cell of a large region, with the position relative to that. */
static bool rebase(struct account_place *place, uint64_t handle, const struct region_record *record)
{
    const uint32_t east_m = (uint32_t)(handle >> 32) - record->grid_x * REGIONS_CELL_M;
    const uint32_t north_m = (uint32_t)handle - record->grid_y * REGIONS_CELL_M;
    if (east_m >= record->size_m || north_m >= record->size_m)
        return false;
    place->region_id = record->id;
    place->position.x += (float)east_m;
    place->position.y += (float)north_m;
    return true;
}

static bool find_location(struct db *db, struct place_lookup *lookup, struct error *error)
{
    struct directory_entry entry;
    if (directory_find_at(db, (uint32_t)(lookup->handle >> 32), (uint32_t)lookup->handle, &entry,
                          error))
        return rebase(&lookup->place, lookup->handle, &entry.record);
    return error->kind == ERROR_NOT_FOUND &&
           error_set_kind(error, ERROR_NOT_FOUND, "there is no region at that place");
}

static bool find_landmark(struct db *db, struct place_lookup *lookup, struct error *error)
{
    struct landmark landmark;
    if (!landmarks_load(db, lookup->asset_id, &landmark, error))
        return false;
    lookup->place = (struct account_place){landmark.region_id, .position = landmark.position};
    return true;
}

static bool read_place(struct db *db, void *context, struct error *error)
{
    struct place_lookup *lookup = context;
    lookup->is_found = (lookup->way == TELEPORT_TO_LANDMARK ? find_landmark : find_location)(
        db, lookup, &lookup->error);
    *error = lookup->error;
    return lookup->is_found || error->kind == ERROR_NOT_FOUND;
}

static void go_to_place(lludp_client *client, const struct lookup *done)
{
    const struct place_lookup *lookup = (const struct place_lookup *)done;
    struct error error = lookup->error;
    if (!done->succeeded)
        error_set_kind(&error, ERROR_REFUSED, "the database is not answering");
    if (!done->succeeded || !lookup->is_found ||
        !teleports_move(lookup->region, agent_of(client), lookup->way, lookup->place, &error))
        teleports_refuse(client, &error);
}

static void look_up(lludp_client *client, const struct place_lookup *wanted)
{
    struct place_lookup *lookup = malloc(sizeof *lookup);
    if (!lookup) {
        struct error error;
        error_no_memory(&error);
        teleports_refuse(client, &error);
        return;
    }
    *lookup = *wanted;
    lookup->lookup =
        (struct lookup){.read = read_place, .reply = go_to_place, .replies_anyway = true};
    lookup_start(client, &lookup->lookup);
}

static void on_location(lludp_client *client, const lludp_teleport_location_request *request,
                        void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct account_place place = {.position = request->position,
                                  .look_at = direction_of(request, agent_of(client))};
    struct error error;
    if (!rebase(&place, request->region_handle, &region->record))
        look_up(client, &(struct place_lookup){.region = region,
                                               .way = TELEPORT_TO_LOCATION,
                                               .handle = request->region_handle,
                                               .place = place});
    else if (!teleports_move(region, agent_of(client), TELEPORT_TO_LOCATION, place, &error))
        teleports_refuse(client, &error);
}

/* The null landmark is home. */
static void on_landmark(lludp_client *client, const lludp_teleport_landmark_request *request,
                        void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct error error;
    if (!lludp_uuid_is_null(request->landmark_id))
        look_up(client, &(struct place_lookup){.region = region,
                                               .way = TELEPORT_TO_LANDMARK,
                                               .asset_id = request->landmark_id});
    else if (!teleports_go_home(region, agent_of(client), &error))
        teleports_refuse(client, &error);
}

/* A teleport within the region is over before it can be cancelled, and the viewer has already
 * taken its screen down. It is told where its avatar is, in case the two crossed. */
static void on_cancel(lludp_client *client, const lludp_teleport_cancel *request, void *context)
{
    (void)request;
    struct agent *agent = agent_of(client);
    if (agent->journey)
        journeys_cancel(agent);
    else if (agent->has_arrived)
        lludp_entity_changed(((struct frontend *)context)->lludp, agent->avatar.local_id,
                             LLUDP_CHANGED_DESCRIPTION);
}

void teleports_subscribe(struct frontend *frontend)
{
    lludp_on_teleport_location_request(frontend->lludp, on_location, frontend);
    lludp_on_teleport_landmark_request(frontend->lludp, on_landmark, frontend);
    lludp_on_teleport_cancel(frontend->lludp, on_cancel, frontend);
}
