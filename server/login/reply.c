#include "login/reply.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/pacific_time.h"
#include "grid/classifieds.h"
#include "grid/events.h"
#include "grid/friends.h"
#include "grid/groups.h"
#include "grid/inventory.h"
#include "world/attachments.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct skeleton {
    lludp_llsd *folders;
    lludp_uuid root_id;
};

static void set_text(lludp_llsd *map, const char *key, const char *text)
{
    lludp_llsd_set(map, key, lludp_llsd_string(text));
}

static void set_integer(lludp_llsd *map, const char *key, int64_t value)
{
    lludp_llsd_set(map, key, lludp_llsd_integer(value < INT32_MAX ? (int32_t)value : INT32_MAX));
}

/* Many members are an array of one map. */
static lludp_llsd *add_section(lludp_llsd *reply, const char *key)
{
    return lludp_llsd_append(lludp_llsd_set(reply, key, lludp_llsd_array()), lludp_llsd_map());
}

static void add_folder(const struct inventory_folder *folder, void *context)
{
    struct skeleton *skeleton = context;
    if (lludp_llsd_count(skeleton->folders) == 0)
        skeleton->root_id = folder->id;
    lludp_llsd *map = lludp_llsd_append(skeleton->folders, lludp_llsd_map());
    lludp_llsd_set(map, "folder_id", lludp_llsd_uuid(folder->id));
    lludp_llsd_set(map, "parent_id", lludp_llsd_uuid(folder->parent_id));
    set_text(map, "name", folder->name);
    set_integer(map, "type_default", folder->type);
    set_integer(map, "version", folder->version);
}

static bool add_skeleton(lludp_llsd *reply, const char *folders_key, const char *root_key,
                         struct db *db, lludp_uuid owner_id, struct error *error)
{
    struct skeleton skeleton = {.folders = lludp_llsd_set(reply, folders_key, lludp_llsd_array())};
    struct inventory_visitor visitor = {.folder = add_folder, .context = &skeleton};
    if (!inventory_list_skeleton(db, owner_id, &visitor, error))
        return false;
    lludp_llsd_set(add_section(reply, root_key), "folder_id", lludp_llsd_uuid(skeleton.root_id));
    return true;
}

static void add_gesture(const struct inventory_item *item, void *gestures)
{
    lludp_llsd *map = lludp_llsd_append(gestures, lludp_llsd_map());
    lludp_llsd_set(map, "item_id", lludp_llsd_uuid(item->id));
    lludp_llsd_set(map, "asset_id", lludp_llsd_uuid(item->asset_id));
}

bool reply_add_inventory(lludp_llsd *reply, struct db *db, lludp_uuid agent_id, struct error *error)
{
    lludp_llsd_set(add_section(reply, "inventory-lib-owner"), "agent_id",
                   lludp_llsd_uuid(INVENTORY_LIBRARY_OWNER));
    const struct inventory_visitor gestures = {
        .item = add_gesture, .context = lludp_llsd_set(reply, "gestures", lludp_llsd_array())};
    return inventory_list_active_gestures(db, agent_id, &gestures, error) &&
           add_skeleton(reply, "inventory-skeleton", "inventory-root", db, agent_id, error) &&
           add_skeleton(reply, "inventory-skel-lib", "inventory-lib-root", db,
                        INVENTORY_LIBRARY_OWNER, error);
}

static void add_friend(const struct friendship *friendship, void *buddies)
{
    lludp_llsd *map = lludp_llsd_append(buddies, lludp_llsd_map());
    lludp_llsd_set(map, "buddy_id", lludp_llsd_uuid(friendship->friend_id));
    set_integer(map, "buddy_rights_given", friendship->given_rights);
    set_integer(map, "buddy_rights_has", friendship->held_rights);
}

bool reply_add_friends(lludp_llsd *reply, struct db *db, lludp_uuid agent_id, struct error *error)
{
    return friends_list(db, agent_id, add_friend,
                        lludp_llsd_set(reply, "buddy-list", lludp_llsd_array()), error);
}

static void add_reminder(const struct event *event, void *reminders)
{
    lludp_llsd *map = lludp_llsd_append(reminders, lludp_llsd_map());
    set_integer(map, "event_id", event->id);
    set_text(map, "event_name", event->name);
    set_text(map, "event_date", pacific_format(event->start_unix_s).text);
    lludp_llsd_set(map, "event_date_ut", lludp_llsd_real((double)event->start_unix_s));
}

bool reply_add_reminders(lludp_llsd *reply, struct db *db, lludp_uuid agent_id, struct error *error)
{
    return events_list_reminders(db, agent_id, clock_unix_s(), add_reminder,
                                 lludp_llsd_set(reply, "event_notifications", lludp_llsd_array()),
                                 error);
}

/* Sets a string that holds `value` in notation, and takes `value`. */
static void set_notation(lludp_llsd *reply, const char *key, lludp_llsd *value)
{
    char *text = NULL;
    size_t size = 0;
    lludp_llsd_format(LLUDP_LLSD_AS_NOTATION, value, &text, &size);
    lludp_llsd_set(reply, key, text ? lludp_llsd_string(text) : NULL);
    lludp_llsd_free(value);
    free(text);
}

/* Rounded, or a float of 0.1 would print as 0.10000000149011612. */
static lludp_llsd *vector_of(lludp_vec3 vector)
{
    const float parts[] = {vector.x, vector.y, vector.z};
    lludp_llsd *array = lludp_llsd_array();
    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++)
        lludp_llsd_append(array, lludp_llsd_real(round(parts[i] * 1000.0) / 1000));
    return array;
}

static void add_places(lludp_llsd *reply, const struct admission *arrival, const char *label,
                       const struct destination *home)
{
    set_integer(reply, "region_x", arrival->x_m);
    set_integer(reply, "region_y", arrival->y_m);
    set_integer(reply, "region_size_x", arrival->size_m);
    set_integer(reply, "region_size_y", arrival->size_m);
    set_text(reply, "start_location", label);
    set_notation(reply, "look_at", vector_of(arrival->look_at));

    lludp_llsd *place = lludp_llsd_map();
    lludp_llsd *handle = lludp_llsd_set(place, "region_handle", lludp_llsd_array());
    lludp_llsd_append(handle, lludp_llsd_real(home->region.record.grid_x * REGIONS_CELL_M));
    lludp_llsd_append(handle, lludp_llsd_real(home->region.record.grid_y * REGIONS_CELL_M));
    lludp_llsd_set(place, "position", vector_of(home->position));
    lludp_llsd_set(place, "look_at", vector_of(home->look_at));
    set_notation(reply, "home", place);
}

static void add_session(lludp_llsd *reply, const struct session *session,
                        const struct admission *arrival)
{
    lludp_llsd_set(reply, "agent_id", lludp_llsd_uuid(session->agent_id));
    lludp_llsd_set(reply, "session_id", lludp_llsd_uuid(session->session_id));
    lludp_llsd_set(reply, "secure_session_id", lludp_llsd_uuid(session->secure_session_id));
    set_integer(reply, "circuit_code", session->circuit_code);
    set_text(reply, "first_name", session->first_name);
    set_text(reply, "last_name", session->last_name);
    set_text(reply, "sim_ip", address_format_ip(arrival->sim_address.ip).text);
    set_integer(reply, "sim_port", arrival->sim_address.port);
    set_text(reply, "seed_capability", arrival->seed.text);

    /* Without a map server of its own, a viewer shows Second Life's tiles. */
    char map_url[SESSION_URL_SIZE + 1];
    snprintf(map_url, sizeof map_url, "%s/", session->base_url);
    set_text(reply, "map-server-url", map_url);
}

/* Linden Lab's viewer needs every one. */
static lludp_llsd *benefits(const struct economy *economy)
{
    lludp_llsd *map = lludp_llsd_map();
    set_integer(map, "animated_object_limit", ATTACHMENTS_MAX);
    set_integer(map, "attachment_limit", ATTACHMENTS_MAX);
    set_integer(map, "animation_upload_cost", economy->upload_fee);
    set_integer(map, "sound_upload_cost", economy->upload_fee);
    set_integer(map, "texture_upload_cost", economy->upload_fee);
    set_integer(map, "create_group_cost", economy->group_fee);
    set_integer(map, "group_membership_limit", GROUPS_PER_PERSON);
    set_integer(map, "picks_limit", POSTINGS_PER_PERSON);
    return map;
}

static void add_classified_categories(lludp_llsd *reply)
{
    lludp_llsd *categories = lludp_llsd_set(reply, "classified_categories", lludp_llsd_array());
    for (uint32_t id = 1; id <= CLASSIFIED_CATEGORY_COUNT; id++) {
        lludp_llsd *map = lludp_llsd_append(categories, lludp_llsd_map());
        set_integer(map, "category_id", id);
        set_text(map, "category_name", classifieds_category_name(id));
    }
}

/* What is the same for every account. */
static void add_terms(lludp_llsd *reply, const struct economy *economy)
{
    set_text(reply, "currency", economy->symbol);
    set_text(reply, "agent_access", "A");
    set_text(reply, "agent_access_max", "A");
    set_text(reply, "account_type", "Base");
    lludp_llsd_set(reply, "account_level_benefits", benefits(economy));
    lludp_llsd *packages = lludp_llsd_set(reply, "premium_packages", lludp_llsd_map());
    lludp_llsd_set(lludp_llsd_set(packages, "Base", lludp_llsd_map()), "benefits",
                   benefits(economy));
    lludp_llsd_set(lludp_llsd_set(packages, "Premium", lludp_llsd_map()), "benefits",
                   benefits(economy));
    set_integer(reply, "max-agent-groups", GROUPS_PER_PERSON);
    add_classified_categories(reply);

    /* After "N" a viewer would ask for a gender and dress the avatar itself. */
    lludp_llsd *flags = add_section(reply, "login-flags");
    set_text(flags, "ever_logged_in", "Y");
    set_text(flags, "gendered", "Y");
    set_text(flags, "daylight_savings", pacific_is_summer(clock_unix_s()) ? "Y" : "N");
}

void reply_add_preferences(lludp_llsd *reply, const struct preferences *preferences)
{
    set_text(reply, "agent_region_access", rating_choice_name(preferences->rating));
}

void reply_add_arrival(lludp_llsd *reply, const struct session *session,
                       const struct admission *arrival, const char *label,
                       const struct destination *home, const char *greeting,
                       const struct economy *economy)
{
    set_text(reply, "login", "true");
    set_text(reply, "message", greeting);
    set_integer(reply, "seconds_since_epoch", clock_unix_s());
    add_session(reply, session, arrival);
    add_places(reply, arrival, label, home);
    add_terms(reply, economy);
}

lludp_llsd *reply_refusal(const char *reason, const char *message)
{
    lludp_llsd *reply = lludp_llsd_map();
    set_text(reply, "login", "false");
    set_text(reply, "reason", reason);
    set_text(reply, "message", message);
    return reply;
}
