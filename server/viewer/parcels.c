/* Parcels: the overlay of borders and owners, and each parcel's properties. */
#include <stdlib.h>

#include "viewer/subjects.h"
#include "world/land_rights.h"

enum {
    OVERLAY_PUBLIC = 0,
    OVERLAY_SOMEONE_ELSES = 1,
    OVERLAY_YOUR_GROUPS = 2,
    OVERLAY_YOURS = 3,
    OVERLAY_FOR_SALE = 4,
    OVERLAY_AVATARS_HIDDEN = 0x10,
    OVERLAY_SOUND_LOCAL = 0x20,
    OVERLAY_WEST_BORDER = 0x40,
    OVERLAY_SOUTH_BORDER = 0x80,
};

enum { RESULT_ONE_PARCEL = 0, RESULT_SEVERAL_PARCELS = 1 };
enum {
    SEQUENCE_SELECTED = -10000,
    SEQUENCE_NOT_IN_GROUP = -20000,
    SEQUENCE_BANNED = -30000,
    SEQUENCE_NOT_LISTED = -40000,
};
enum { EXTENDED_FLAG_OBSCURE_MEDIA = 1 };

/* For one rectangle. Viewers only need to learn that it holds several. */
enum { PARCELS_PER_REQUEST = 16 };

static unsigned ownership_of(const struct parcel *parcel, const struct actor *viewer)
{
    if (land_is_held_by(parcel, viewer, 0))
        return parcel->is_group_owned ? OVERLAY_YOUR_GROUPS : OVERLAY_YOURS;
    if (parcel->flags & PARCEL_FOR_SALE &&
        (lludp_uuid_is_null(parcel->buyer_id) || lludp_uuid_equal(parcel->buyer_id, viewer->id)))
        return OVERLAY_FOR_SALE;
    return lludp_uuid_is_null(parcel->owner_id) ? OVERLAY_PUBLIC : OVERLAY_SOMEONE_ELSES;
}

void parcels_publish_overlay(void *context)
{
    const struct frontend *frontend = context;
    lludp_region_overlay_changed(frontend->lludp);
}

void parcels_overlay(const lludp_client *client, unsigned chunk, uint8_t cells[LLUDP_OVERLAY_CELLS],
                     void *context)
{
    const struct frontend *frontend = context;
    const struct land *land = &frontend->region->world->land;
    const struct actor *viewer = &agent_of(client)->actor;
    size_t side = land->cells_per_side;
    for (size_t i = 0; i < LLUDP_OVERLAY_CELLS; i++) {
        size_t cell = (size_t)chunk * LLUDP_OVERLAY_CELLS + i;
        uint16_t mark = land->cells[cell];
        const struct parcel *parcel = land_parcel_of_cell(land, cell);
        unsigned bits = ownership_of(parcel, viewer);
        if (!parcel->see_avatars)
            bits |= OVERLAY_AVATARS_HIDDEN;
        if (parcel->flags & PARCEL_SOUND_LOCAL)
            bits |= OVERLAY_SOUND_LOCAL;
        if (cell % side == 0 || land->cells[cell - 1] != mark)
            bits |= OVERLAY_WEST_BORDER;
        if (cell < side || land->cells[cell - side] != mark)
            bits |= OVERLAY_SOUTH_BORDER;
        cells[i] = (uint8_t)bits;
    }
}

void parcels_resend_overlay(struct agent *agent, const struct actor *before, void *context)
{
    const struct frontend *frontend = context;
    const struct land *land = &frontend->region->world->land;
    for (size_t i = 0; i < land->parcel_count; i++) {
        if (ownership_of(land->parcels[i], before) !=
            ownership_of(land->parcels[i], &agent->actor)) {
            lludp_client_resend_overlay(client_of(agent));
            return;
        }
    }
}

static void describe_prim_counts(const struct region *region, const struct parcel *parcel,
                                 lludp_parcel_properties *properties)
{
    const struct world *world = region->world;
    const struct land_holding holding = land_use_holding(world, parcel);
    properties->sim_wide_max_prims = (int32_t)holding.capacity;
    properties->sim_wide_total_prims = (int32_t)holding.prim_count;
    properties->max_prims = (int32_t)land_use_capacity(world, parcel->area_m2);
    properties->total_prims = (int32_t)parcel_prim_count(parcel);
    properties->owner_prims = (int32_t)parcel->prims[SHARE_OWNER];
    properties->group_prims = (int32_t)parcel->prims[SHARE_GROUP];
    properties->other_prims = (int32_t)parcel->prims[SHARE_OTHER];
    properties->parcel_prim_bonus = world->settings.object_bonus;
}

static lludp_parcel_properties properties_of(const struct region *region,
                                             const struct parcel *parcel)
{
    uint32_t region_flags = region->world->settings.flags;
    lludp_parcel_properties properties = {
        .local_id = parcel->local_id,
        .name = parcel->name,
        .desc = parcel->description,
        .owner_id = parcel->owner_id,
        .group_id = parcel->group_id,
        .is_group_owned = parcel->is_group_owned,
        .aabb_min = parcel->low,
        .aabb_max = parcel->high,
        .area = (int32_t)parcel->area_m2,
        .status = (uint8_t)parcel->status,
        .category = (uint8_t)parcel->category,
        .parcel_flags = parcel->flags,
        .snapshot_id = parcel->snapshot_id,
        .other_clean_time = parcel->auto_return_minutes,
        .auction_id = parcel->auction_id,
        .claim_date = (int32_t)parcel->claimed_unix_s,
        .claim_price = parcel->claim_price,
        .sale_price = parcel->sale_price,
        .auth_buyer_id = parcel->buyer_id,
        .pass_price = parcel->pass_price,
        .pass_hours = parcel->pass_hours,
        .landing_type = parcel->landing_type,
        .user_location = parcel->landing_position,
        .user_look_at = parcel->landing_look_at,
        .see_avs = parcel->see_avatars,
        .any_av_sounds = parcel->any_avatar_sounds,
        .group_av_sounds = parcel->group_avatar_sounds,
        .music_url = parcel->music_url,
        .media_url = parcel->media_url,
        .media_id = parcel->media_texture_id,
        .media_auto_scale = parcel->media_auto_scale,
        .media_desc = parcel->media_description,
        .media_type = parcel->media_type,
        .media_width = parcel->media_width,
        .media_height = parcel->media_height,
        .media_loop = parcel->media_loop,
        .obscure_media = parcel->obscure_media,
        .flags = parcel->obscure_media ? EXTENDED_FLAG_OBSCURE_MEDIA : 0,
        .parcel_environment_version = parcel->environment_version,
        .region_push_override = region_flags & SETTING_RESTRICT_PUSHING,
        .region_allow_access_override = region_flags & SETTING_ALLOW_PARCEL_ACCESS,
        .region_allow_environment_override = region_flags & SETTING_ALLOW_ENVIRONMENT_OVERRIDE,
    };
    describe_prim_counts(region, parcel, &properties);
    return properties;
}

/* What a viewer matches a reply by. */
struct occasion {
    int32_t result;
    int32_t sequence_id;
    bool snap_selection;
};

static void send_properties(const struct region *region, lludp_client *client,
                            const struct parcel *parcel, struct occasion occasion)
{
    const struct land *land = &region->world->land;
    uint8_t *bitmap = malloc(land_bitmap_size(land));
    if (!bitmap)
        return;
    land_parcel_bitmap(land, parcel, bitmap);
    lludp_parcel_properties properties = properties_of(region, parcel);
    properties.bitmap = (lludp_bytes){bitmap, land_bitmap_size(land)};
    properties.request_result = occasion.result;
    properties.sequence_id = occasion.sequence_id;
    properties.snap_selection = occasion.snap_selection;
    lludp_send_parcel_properties(client, &properties);
    free(bitmap);
}

void parcels_send_entered(const struct frontend *frontend, struct visit *visit)
{
    struct occasion occasion = {.sequence_id = visit->parcels_entered++};
    send_properties(frontend->region, visit->client, visit->agent->avatar.parcel, occasion);
}

void parcels_send_to_occupants(const struct parcel *parcel, void *context)
{
    const struct frontend *frontend = context;
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        if (agent->has_arrived && agent->avatar.parcel == parcel)
            parcels_send_entered(frontend, agent->viewer);
    }
}

void parcels_send_selected(const struct frontend *frontend, lludp_client *client,
                           const struct parcel *parcel)
{
    const struct occasion occasion = {.sequence_id = SEQUENCE_SELECTED,
                                      .snap_selection = !visit_of(client)->selects_part_of_parcel};
    send_properties(frontend->region, client, parcel, occasion);
}

/* Viewers show the ban lines on a collision when an alert has these very words. */
void parcels_send_border(struct agent *agent, const struct parcel *parcel, bool has_collided,
                         void *context)
{
    static const struct {
        int32_t sequence_id;
        const char *alert;
    } ENTRIES[] = {
        [LAND_BANNED] = {SEQUENCE_BANNED, "Cannot enter parcel: you have been banned."},
        [LAND_FOR_GROUP] = {SEQUENCE_NOT_IN_GROUP,
                            "Cannot enter parcel: you are not a member of its group."},
        [LAND_FOR_LISTED] = {SEQUENCE_NOT_LISTED,
                             "Cannot enter parcel: you are not on its access list."},
    };
    const struct region *region = ((const struct frontend *)context)->region;
    const enum land_entry entry = land_entry_to(region->world, parcel, &agent->actor);
    send_properties(region, client_of(agent), parcel,
                    (struct occasion){.sequence_id = ENTRIES[entry].sequence_id});
    if (has_collided)
        lludp_send_alert_message(client_of(agent),
                                 &(lludp_alert_message){.message = ENTRIES[entry].alert});
}

static void on_properties_request(lludp_client *client,
                                  const lludp_parcel_properties_request *request, void *context)
{
    const struct frontend *frontend = context;
    const struct parcel *parcels[PARCELS_PER_REQUEST];
    struct land_rectangle rectangle = {request->west, request->south, request->east,
                                       request->north};
    size_t count = land_use_parcels_in(&frontend->region->world->land, rectangle, parcels,
                                       PARCELS_PER_REQUEST);
    struct occasion occasion = {count > 1 ? RESULT_SEVERAL_PARCELS : RESULT_ONE_PARCEL,
                                request->sequence_id, request->snap_selection};
    if (request->sequence_id == SEQUENCE_SELECTED)
        visit_of(client)->selects_part_of_parcel = !request->snap_selection;
    for (size_t i = 0; i < count; i++)
        send_properties(frontend->region, client, parcels[i], occasion);
}

void parcels_subscribe(struct frontend *frontend)
{
    lludp_on_parcel_properties_request(frontend->lludp, on_properties_request, frontend);
}
