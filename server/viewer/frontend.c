/* Joins the subjects to the library on one side and to the region on the other. */
#include "viewer/frontend.h"

#include <stdlib.h>

#include "base/log.h"
#include "region/runner.h"
#include "viewer/alerts.h"
#include "viewer/event_queue.h"
#include "viewer/lookup.h"
#include "viewer/pump.h"
#include "viewer/subjects.h"

/* Beyond the agent limit: clients that have left but are still being sent their last message. */
enum { LEAVING_CLIENTS = 256 };

static lludp_status queue_event(const lludp_client *client, const char *message, lludp_llsd *body,
                                void *context)
{
    const struct frontend *frontend = context;
    lludp_status status =
        event_queue_push(frontend->events, lludp_client_session(client)->session_id, message, body);
    lludp_llsd_free(body);
    return status;
}

static void warn(const lludp_client *client, const char *text, void *context)
{
    (void)context;
    const lludp_session *session = lludp_client_session(client);
    log_warning("%s %s: %s", session->first_name, session->last_name, text);
}

static uint32_t unless_zero(uint32_t value, uint32_t otherwise)
{
    return value ? value : otherwise;
}

static lludp_region *create_lludp(struct frontend *frontend, const struct frontend_config *given)
{
    const struct region_identity *identity = &frontend->region->identity;
    lludp_region_config config = lludp_region_defaults();
    config.name = identity->name;
    config.product = PRODUCT_NAME;
    config.version = PRODUCT_NAME " " SKERRY_VERSION;
    config.id = identity->id;
    config.x_m = identity->x_m;
    config.y_m = identity->y_m;
    config.size_m = identity->size_m;
    config.host = (lludp_host){
        .context = frontend,
        .describe = entities_describe,
        .object_flags = entities_flags,
        .object_properties = entities_properties,
        .terrain_patch = terrain_provide,
        .parcel_overlay = parcels_overlay,
        .queue_event = queue_event,
        .warn = warn,
    };
    config.executor = lookup_executor(frontend->region);
    config.max_clients = region_capacity(frontend->region) +
                         region_child_capacity(frontend->region) + LEAVING_CLIENTS;
    config.max_entities = WORLD_MAX_PRIMS + WORLD_MAX_WORN_PRIMS + config.max_clients;
    config.admission_timeout_ms =
        unless_zero(given->admission_timeout_ms, config.admission_timeout_ms);
    config.silence_timeout_ms = unless_zero(given->silence_timeout_ms, config.silence_timeout_ms);
    config.paused_timeout_ms = unless_zero(given->paused_timeout_ms, config.paused_timeout_ms);
    config.client_limit_bytes_per_s =
        unless_zero(given->client_limit_bytes_per_s, config.client_limit_bytes_per_s);
    config.region_limit_bytes_per_s =
        unless_zero(given->region_limit_bytes_per_s, config.region_limit_bytes_per_s);
    config.cull_by_distance = given->cull_by_distance;
    config.wait_for_seed = true;
    return lludp_region_create(&config);
}

static void tell_of_saving(struct agent *agent, const struct error *failure)
{
    if (failure)
        alert_send(
            client_of(agent),
            "The latest changes to this region are not saved yet, and no more can be made: %s.",
            error_storage_cause(failure));
    else
        alert_send(client_of(agent), "Changes to this region are being saved again.");
}

static void on_report(const struct region_load *load, void *context)
{
    statistics_send(context, load);
    terrain_blow_wind(context);
    arrival_log_stalls(context);
    udp_uploads_expire(context);
    map_people_review_tracking(context);
    standing_load_owed(context);
}

static void on_standing_changed(struct agent *agent, const struct actor *before, void *context)
{
    lludp_client_set_estate_manager(client_of(agent), agent->actor.manages_estate);
    entities_resend_rights(agent, before, context);
    parcels_resend_overlay(agent, before, context);
}

static void on_emptied(void *region)
{
    region_stop_now(region);
}

static void on_stopping(const char *reason, void *context)
{
    const struct frontend *frontend = context;
    const struct agent *agent;
    FOR_EACH_VIEWER(agent, frontend->region)
    {
        lludp_client_kick(client_of(agent), reason);
    }
    pump_await_empty(frontend->pump, on_emptied, frontend->region);
}

static void (*const SUBSCRIBERS[])(struct frontend *frontend) = {
    abuse_reports_subscribe,
    appearance_subscribe,
    arrival_subscribe,
    attachments_subscribe,
    chat_subscribe,
    contents_edits_subscribe,
    contents_listing_subscribe,
    creation_subscribe,
    edits_subscribe,
    effects_subscribe,
    entities_subscribe,
    estate_info_subscribe,
    events_subscribe,
    exchanges_subscribe,
    friends_subscribe,
    gods_subscribe,
    grabbing_subscribe,
    group_accounts_subscribe,
    group_changes_subscribe,
    group_notices_subscribe,
    group_profiles_subscribe,
    home_subscribe,
    instant_messages_subscribe,
    inventory_creation_subscribe,
    inventory_folder_edits_subscribe,
    inventory_item_edits_subscribe,
    land_search_subscribe,
    links_subscribe,
    mail_subscribe,
    map_people_subscribe,
    map_subscribe,
    movement_subscribe,
    mutes_subscribe,
    parcel_access_subscribe,
    parcel_edits_subscribe,
    parcel_returns_subscribe,
    parcel_settings_subscribe,
    parcels_subscribe,
    payments_subscribe,
    people_subscribe,
    places_subscribe,
    posting_edits_subscribe,
    postings_subscribe,
    profiles_subscribe,
    purchases_subscribe,
    region_info_subscribe,
    rezzing_subscribe,
    scripts_subscribe,
    search_subscribe,
    selection_subscribe,
    sitting_subscribe,
    standing_subscribe,
    taking_subscribe,
    teleport_offers_subscribe,
    teleports_subscribe,
    terms_subscribe,
    terrain_subscribe,
    udp_downloads_subscribe,
    udp_uploads_subscribe,
};

static void connect_subjects(struct frontend *frontend)
{
    for (size_t i = 0; i < sizeof SUBSCRIBERS / sizeof SUBSCRIBERS[0]; i++)
        SUBSCRIBERS[i](frontend);
    region_info_publish(frontend);

    struct region_observer observer = {
        .context = frontend,
        .agent_expected = arrival_expect,
        .agent_seeded = arrival_seeded,
        .agent_teleported = teleports_announce,
        .agent_dismissed = arrival_dismiss,
        .agent_told = gods_deliver_notice,
        .agent_becomes_child = borders_make_child,
        .viewing_of = borders_viewing_of,
        .viewing_set = borders_set_viewing,
        .neighbour_opened = borders_open,
        .standing_outdated = standing_reload,
        .avatar_changed = movement_publish,
        .appearance_changed = appearance_publish,
        .standing_changed = on_standing_changed,
        .chat_heard = chat_deliver,
        .effects_seen = effects_deliver,
        .sound_heard = effects_deliver_sound,
        .object_added = entities_add_object,
        .object_removed = entities_remove_object,
        .prim_changed = entities_change_prim,
        .prim_moved = entities_move_prim,
        .properties_changed = selection_send_properties,
        .physics_changed = selection_send_physics,
        .attachment_not_saved = attachments_tell_not_saved,
        .item_received = taking_deliver_item,
        .patch_changed = terrain_publish,
        .saving_changed = tell_of_saving,
        .settings_changed = region_info_announce,
        .covenant_changed = estate_info_publish_covenant,
        .announced = estate_deliver_announcement,
        .restart_nears = estate_warn_of_restart,
        .restart_cancelled = estate_tell_restart_cancelled,
        .parcel_changed = parcels_send_to_occupants,
        .overlay_changed = parcels_publish_overlay,
        .border_met = parcels_send_border,
        .notice_received = notices_handle,
        .report = on_report,
        .stopping = on_stopping,
    };
    journeys_observe(&observer);
    region_set_observer(frontend->region, &observer);
}

static bool set_up(struct frontend *frontend, const struct frontend_config *config,
                   struct error *error)
{
    struct region *region = frontend->region;
    frontend->lludp = create_lludp(frontend, config);
    if (!frontend->lludp)
        return error_no_memory(error);
    frontend->pump = pump_create(&region->loop, frontend->lludp, region->identity.address, error);
    if (!frontend->pump)
        return false;
    connect_subjects(frontend);
    return estate_methods_subscribe(frontend, error) && unserved_subscribe(frontend, error) &&
           group_rosters_subscribe(frontend, error) &&
           inventory_fetches_subscribe(frontend, error) && entities_add_prims(frontend, error);
}

struct frontend *frontend_create(struct region *region, struct event_queues *events,
                                 const struct frontend_config *config, struct error *error)
{
    struct frontend *frontend = malloc(sizeof *frontend);
    if (!frontend) {
        error_no_memory(error);
        return NULL;
    }
    *frontend = (struct frontend){.region = region, .events = events};
    if (set_up(frontend, config, error))
        return frontend;
    frontend_destroy(frontend);
    return NULL;
}

void frontend_destroy(struct frontend *frontend)
{
    if (!frontend)
        return;
    if (frontend->lludp)
        lludp_region_destroy(frontend->lludp);
    inventory_fetches_destroy(frontend->inventory_fetches);
    group_rosters_destroy(frontend->group_rosters);
    pump_destroy(frontend->pump);
    free(frontend);
}
