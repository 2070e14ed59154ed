/* The Debug tab's work on objects: the lists of the costliest, and returning one owner's. */
#include <stdlib.h>

#include "base/text.h"
#include "grid/accounts.h"
#include "region/decrees.h"
#include "viewer/alerts.h"
#include "viewer/estate.h"
#include "viewer/event_queue.h"
#include "viewer/llsd_fields.h"

enum {
    REPORT_SCRIPTS = 0,
    REPORT_COLLIDERS = 1,
    FILTER_BY_PARCEL = 1 << 0,
    FILTER_BY_OWNER = 1 << 1,
    FILTER_BY_NAME = 1 << 2,
    FILTER_BY_PARCEL_NAME = 1 << 3,
    MAX_REPORTED = 100,
    TEXT_SIZE = UINT8_MAX + 1,

    SWEEP_OTHERS_LAND = 1 << 0,
    SWEEP_SCRIPTED = 1 << 2, /* the bit between asks for a return, which it always is */
    SWEEP_ALL_FLAGS = 7,
};

struct costly_object {
    lludp_uuid id, owner_id;
    uint32_t local_id, rezzed_unix_s;
    lludp_vec3 position;
    float cost_ms;
    struct account_label owner;
    char name[TEXT_SIZE], parcel_name[TEXT_SIZE];
};

struct ranking {
    struct lookup lookup;
    struct event_queues *events;
    uint32_t report_type, flags;
    int32_t parcel_id;
    char filter[TEXT_SIZE]; /* folded */
    size_t count;
    struct costly_object objects[MAX_REPORTED]; /* the costliest first */
};

static bool passes(const struct ranking *ranking, uint32_t flag, const char *text)
{
    if (!(ranking->flags & flag))
        return true;
    char folded[TEXT_SIZE];
    text_fold(folded, sizeof folded, text);
    return strstr(folded, ranking->filter) != NULL;
}

static bool is_wanted(const struct ranking *ranking, const struct object *object)
{
    const struct parcel *parcel = object->parcel;
    return object->collider_ms > 0 && parcel &&
           (!(ranking->flags & FILTER_BY_PARCEL) || parcel->local_id == ranking->parcel_id) &&
           passes(ranking, FILTER_BY_PARCEL_NAME, parcel->name) &&
           passes(ranking, FILTER_BY_NAME, prim_text(object_root(object), PRIM_NAME));
}

static void rank(struct ranking *ranking, const struct object *object)
{
    size_t place = ranking->count;
    while (place > 0 && ranking->objects[place - 1].cost_ms < object->collider_ms)
        place--;
    if (place == MAX_REPORTED)
        return;
    ranking->count += ranking->count < MAX_REPORTED;
    struct costly_object *entry = &ranking->objects[place];
    memmove(entry + 1, entry, (ranking->count - 1 - place) * sizeof *entry);
    const struct prim *root = object_root(object);
    *entry = (struct costly_object){.id = root->id,
                                    .owner_id = object->owner_id,
                                    .local_id = root->local_id,
                                    .rezzed_unix_s = (uint32_t)object->rezzed_unix_s,
                                    .position = root->position,
                                    .cost_ms = object->collider_ms};
    text_copy(entry->parcel_name, sizeof entry->parcel_name, object->parcel->name);
    text_copy(entry->name, sizeof entry->name, prim_text(root, PRIM_NAME));
}

static bool find_owners(struct db *db, void *context, struct error *error)
{
    struct ranking *ranking = context;
    for (size_t i = 0; i < ranking->count; i++) {
        struct costly_object *entry = &ranking->objects[i];
        if (!accounts_find_label(db, entry->owner_id, &entry->owner, error))
            return false;
    }
    return true;
}

static void describe(const struct costly_object *entry, lludp_llsd *data, lludp_llsd *extended)
{
    lludp_llsd_set(data, "TaskLocalID", llsd_of_u32(entry->local_id));
    lludp_llsd_set(data, "TaskID", lludp_llsd_uuid(entry->id));
    lludp_llsd_set(data, "LocationX", lludp_llsd_real(entry->position.x));
    lludp_llsd_set(data, "LocationY", lludp_llsd_real(entry->position.y));
    lludp_llsd_set(data, "LocationZ", lludp_llsd_real(entry->position.z));
    lludp_llsd_set(data, "Score", lludp_llsd_real(entry->cost_ms));
    lludp_llsd_set(data, "TaskName", lludp_llsd_string(entry->name));
    lludp_llsd_set(data, "OwnerName", lludp_llsd_string(entry->owner.text));
    lludp_llsd_set(extended, "OwnerID", lludp_llsd_uuid(entry->owner_id));
    lludp_llsd_set(extended, "ParcelName", lludp_llsd_string(entry->parcel_name));
    lludp_llsd_set(extended, "TimeStamp", llsd_of_u32(entry->rezzed_unix_s));
}

/* The event is made here because its block DataExtended is not part of the message. */
static void send_ranking(lludp_client *client, const struct lookup *lookup)
{
    const struct ranking *ranking = (const struct ranking *)lookup;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd *data = lludp_llsd_set(body, "ReportData", lludp_llsd_array());
    lludp_llsd *extended = lludp_llsd_set(body, "DataExtended", lludp_llsd_array());
    for (size_t i = 0; i < ranking->count; i++) {
        if (passes(ranking, FILTER_BY_OWNER, ranking->objects[i].owner.text))
            describe(&ranking->objects[i], lludp_llsd_append(data, lludp_llsd_map()),
                     lludp_llsd_append(extended, lludp_llsd_map()));
    }
    lludp_llsd *head = llsd_add_block(body, "RequestData");
    lludp_llsd_set(head, "ReportType", llsd_of_u32(ranking->report_type));
    lludp_llsd_set(head, "RequestFlags", llsd_of_u32(ranking->flags));
    lludp_llsd_set(head, "TotalObjectCount", llsd_of_u32((uint32_t)lludp_llsd_count(data)));
    event_queue_push(ranking->events, lludp_client_session(client)->session_id, "LandStatReply",
                     body);
    lludp_llsd_free(body);
}

/* No script runs, so none has a cost. */
static bool report(const struct frontend *frontend, lludp_client *client,
                   const lludp_land_stat_request *request, struct error *error)
{
    if (!stewardship_may_look(agent_of(client), error))
        return false;
    if (request->report_type > REPORT_COLLIDERS)
        return error_set_kind(error, ERROR_REFUSED, "there is no such list");
    struct ranking *ranking = calloc(1, sizeof *ranking);
    if (!ranking)
        return error_no_memory(error);
    ranking->lookup = (struct lookup){.read = find_owners, .reply = send_ranking};
    ranking->events = frontend->events;
    ranking->report_type = request->report_type;
    ranking->flags = request->request_flags;
    ranking->parcel_id = request->parcel_local_id;
    text_fold(ranking->filter, sizeof ranking->filter, request->filter);
    const struct world *world = frontend->region->world;
    for (size_t i = 0; request->report_type == REPORT_COLLIDERS && i < world->object_count; i++) {
        if (is_wanted(ranking, world->objects[i]))
            rank(ranking, world->objects[i]);
    }
    lookup_start(client, &ranking->lookup);
    return true;
}

bool method_top_scripts(const struct method *method, struct error *error)
{
    const lludp_land_stat_request request = {.report_type = REPORT_SCRIPTS, .filter = ""};
    return report(method->frontend, method->client, &request, error);
}

bool method_top_colliders(const struct method *method, struct error *error)
{
    const lludp_land_stat_request request = {.report_type = REPORT_COLLIDERS, .filter = ""};
    return report(method->frontend, method->client, &request, error);
}

static void on_land_stat(lludp_client *client, const lludp_land_stat_request *request,
                         void *context)
{
    struct error error;
    if (!report(context, client, request, &error))
        alert_refusal(client, "list the top objects", &error);
}

struct clearing {
    struct lookup lookup;
    struct region *region;
    lludp_uuid owner_id;
    uint32_t flags;
    bool is_estate_wide;
    struct account_label owner;
};

static bool find_owner(struct db *db, void *context, struct error *error)
{
    struct clearing *clearing = context;
    return accounts_find_label(db, clearing->owner_id, &clearing->owner, error);
}

static void clear(lludp_client *client, const struct lookup *lookup)
{
    const struct clearing *clearing = (const struct clearing *)lookup;
    const struct decree decree = {.kind = DECREE_SWEEP,
                                  .subject_id = clearing->owner_id,
                                  .text = clearing->owner.text,
                                  .only_scripted = clearing->flags & SWEEP_SCRIPTED,
                                  .only_on_others_land = clearing->flags & SWEEP_OTHERS_LAND,
                                  .stays_here = !clearing->is_estate_wide};
    struct error error;
    if (!decrees_issue(clearing->region, agent_of(client), &decree, &error))
        alert_refusal(client, "return the objects", &error);
}

static bool start_clearing(struct region *region, lludp_client *client, lludp_uuid owner_id,
                           uint32_t flags, bool is_estate_wide, struct error *error)
{
    if (!stewardship_may_look(agent_of(client), error))
        return false;
    if (flags > SWEEP_ALL_FLAGS)
        return error_set_kind(error, ERROR_REFUSED, "the request has unknown options");
    struct clearing *clearing = malloc(sizeof *clearing);
    if (!clearing)
        return error_no_memory(error);
    *clearing = (struct clearing){.lookup = {.read = find_owner, .reply = clear},
                                  .region = region,
                                  .owner_id = owner_id,
                                  .flags = flags,
                                  .is_estate_wide = is_estate_wide};
    lookup_start(client, &clearing->lookup);
    return true;
}

bool method_return_objects(const struct method *method, struct error *error)
{
    int64_t flags;
    lludp_uuid owner_id;
    return parameter_integer(method->parameters[0], 0, UINT32_MAX, &flags, error) &&
           parameter_id(method->parameters[1], &owner_id, error) &&
           start_clearing(method->region, method->client, owner_id, (uint32_t)flags, true, error);
}

static void on_deletes(lludp_client *client, const lludp_sim_wide_deletes *request, void *context)
{
    struct error error;
    if (!start_clearing(((struct frontend *)context)->region, client, request->target_id,
                        request->flags, false, &error))
        alert_refusal(client, "return the objects", &error);
}

void estate_objects_subscribe(struct frontend *frontend)
{
    lludp_on_land_stat_request(frontend->lludp, on_land_stat, frontend);
    lludp_on_sim_wide_deletes(frontend->lludp, on_deletes, frontend);
}
