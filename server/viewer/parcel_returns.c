/* About Land's Objects tab: the list of owners, showing and returning objects, and auto-return. */
#include <stdlib.h>

#include "base/ids.h"
#include "region/parcels.h"
#include "viewer/alerts.h"
#include "viewer/subjects.h"

/* The protocol's return types. */
enum {
    RETURN_NAMED = 1,
    RETURN_OWNERS = 2,
    RETURN_GROUPS = 4,
    RETURN_OTHERS = 8,
    RETURN_LISTED = 16,
};

/* Viewers work out for themselves who is online. */
static void send_owners(lludp_client *client, const struct object_owner *owners, size_t count)
{
    lludp_parcel_object_owners_reply_data data[PARCEL_OBJECTS_MAX_OWNERS] = {0};
    lludp_parcel_object_owners_reply_data_extended times[PARCEL_OBJECTS_MAX_OWNERS] = {0};
    for (size_t i = 0; i < count; i++) {
        data[i].owner_id = owners[i].id;
        data[i].is_group_owned = owners[i].is_group;
        data[i].count = (int32_t)owners[i].prim_count;
        times[i].time_stamp = (uint32_t)owners[i].latest_unix_s;
    }
    /* An empty list is one null entry; without a reply the viewer's button stays disabled. */
    const size_t sent_count = count > 0 ? count : 1;
    lludp_send_parcel_object_owners_reply(
        client, &(lludp_parcel_object_owners_reply){data, sent_count, times, sent_count});
}

static void on_owners_request(lludp_client *client,
                              const lludp_parcel_object_owners_request *request, void *context)
{
    const struct region *region = ((const struct frontend *)context)->region;
    struct agent *agent = agent_of(client);
    struct object_owner *owners = NULL;
    size_t count = 0;
    struct error error;
    const struct parcel *parcel = parcels_find_for(region, agent, request->local_id, &error);
    if (!parcel || !parcel_objects_list_owners(region, agent, parcel, &owners, &count, &error)) {
        alert_refusal(client, "list the objects' owners", &error);
        count = 0;
    }
    send_owners(client, owners, count);
    free(owners);
}

static bool choose(uint32_t type, lludp_uuid *owner_ids, size_t owner_count,
                   struct object_choice *choice, struct error *error)
{
    qsort(owner_ids, owner_count, sizeof *owner_ids, ids_compare);
    *choice = (struct object_choice){.shares = {[SHARE_OWNER] = type & RETURN_OWNERS,
                                                [SHARE_GROUP] = type & RETURN_GROUPS,
                                                [SHARE_OTHER] = type & RETURN_OTHERS},
                                     .owner_ids = owner_ids,
                                     .owner_count = type & RETURN_LISTED ? owner_count : 0};
    const uint32_t known = RETURN_OWNERS | RETURN_GROUPS | RETURN_OTHERS | RETURN_LISTED;
    return (type != 0 && !(type & ~known)) ||
           error_set_kind(error, ERROR_REFUSED, "there is no such class of objects");
}

static void on_select(lludp_client *client, const lludp_parcel_select_objects *request,
                      void *context)
{
    const struct region *region = ((const struct frontend *)context)->region;
    struct agent *agent = agent_of(client);
    lludp_uuid owner_ids[UINT8_MAX];
    for (size_t i = 0; i < request->return_ids_count; i++)
        owner_ids[i] = request->return_ids[i].return_id;
    uint32_t local_ids[PARCEL_OBJECTS_MAX_SELECTED];
    size_t count;
    struct object_choice choice;
    struct error error;
    const struct parcel *parcel = parcels_find_for(region, agent, request->local_id, &error);
    if (!parcel ||
        !choose(request->return_type, owner_ids, request->return_ids_count, &choice, &error) ||
        !parcel_objects_select(region, agent, parcel, &choice, local_ids, &count, &error)) {
        alert_refusal(client, "show the objects", &error);
        return;
    }
    lludp_force_object_select_data data[PARCEL_OBJECTS_MAX_SELECTED];
    for (size_t i = 0; i < count; i++)
        data[i].local_id = local_ids[i];
    lludp_send_force_object_select(client, &(lludp_force_object_select){true, data, count});
    if (count == PARCEL_OBJECTS_MAX_SELECTED)
        alert_send(client, "Only the first %zu objects are shown.", count);
}

static bool return_objects(struct region *region, struct agent *agent,
                           const lludp_parcel_return_objects *request, struct error *error)
{
    lludp_uuid ids[UINT8_MAX];
    if (request->return_type == RETURN_NAMED) {
        for (size_t i = 0; i < request->task_ids_count; i++)
            ids[i] = request->task_ids[i].task_id;
        return parcels_admit_request(agent, error) &&
               parcel_objects_return_named(region, agent, ids, request->task_ids_count, error);
    }
    for (size_t i = 0; i < request->owner_ids_count; i++)
        ids[i] = request->owner_ids[i].owner_id;
    struct object_choice choice;
    const struct parcel *parcel = parcels_find_for(region, agent, request->local_id, error);
    return parcel && choose(request->return_type, ids, request->owner_ids_count, &choice, error) &&
           parcel_objects_return(region, agent, parcel, &choice, error);
}

static void on_return(lludp_client *client, const lludp_parcel_return_objects *request,
                      void *context)
{
    const struct frontend *frontend = context;
    struct error error;
    if (!return_objects(frontend->region, agent_of(client), request, &error))
        alert_refusal(client, "return the objects", &error);
}

static void on_clean_time(lludp_client *client, const lludp_parcel_set_other_clean_time *request,
                          void *context)
{
    const struct frontend *frontend = context;
    struct agent *agent = agent_of(client);
    struct error error;
    struct parcel *parcel = parcels_find_for(frontend->region, agent, request->local_id, &error);
    if (!parcel || !parcel_objects_set_auto_return(frontend->region, agent, parcel,
                                                   request->other_clean_time, &error))
        alert_refusal(client, "set auto-return", &error);
    if (parcel)
        parcels_send_selected(frontend, client, parcel);
}

void parcel_returns_subscribe(struct frontend *frontend)
{
    lludp_on_parcel_object_owners_request(frontend->lludp, on_owners_request, frontend);
    lludp_on_parcel_select_objects(frontend->lludp, on_select, frontend);
    lludp_on_parcel_return_objects(frontend->lludp, on_return, frontend);
    lludp_on_parcel_set_other_clean_time(frontend->lludp, on_clean_time, frontend);
}
