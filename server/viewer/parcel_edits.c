/* Dividing and joining parcels, and changing their owners. */
#include "region/parcels.h"
#include "viewer/alerts.h"
#include "viewer/subjects.h"

static void select_whole(const struct frontend *frontend, lludp_client *client,
                         const struct parcel *parcel)
{
    visit_of(client)->selects_part_of_parcel = false;
    parcels_send_selected(frontend, client, parcel);
}

static void on_divide(lludp_client *client, const lludp_parcel_divide *message, void *context)
{
    const struct frontend *frontend = context;
    const struct land_rectangle rectangle = {message->west, message->south, message->east,
                                             message->north};
    struct error error;
    const struct parcel *piece =
        parcels_divide(frontend->region, agent_of(client), rectangle, &error);
    if (piece)
        select_whole(frontend, client, piece);
    else
        alert_refusal(client, "divide the land", &error);
}

static void on_join(lludp_client *client, const lludp_parcel_join *message, void *context)
{
    const struct frontend *frontend = context;
    const struct land_rectangle rectangle = {message->west, message->south, message->east,
                                             message->north};
    struct error error;
    const struct parcel *heir = parcels_join(frontend->region, agent_of(client), rectangle, &error);
    if (heir)
        select_whole(frontend, client, heir);
    else
        alert_refusal(client, "join the land", &error);
}

static void transfer(const struct frontend *frontend, lludp_client *client, int32_t local_id,
                     enum parcel_transfer kind, lludp_uuid owner_id)
{
    static const char *const ACTIONS[] = {
        [TRANSFER_ABANDON] = "abandon the land",      [TRANSFER_RECLAIM] = "reclaim the land",
        [TRANSFER_TO_CONTENT] = "protect the land",   [TRANSFER_DEED] = "deed the land",
        [TRANSFER_FORCE] = "change the land's owner",
    };
    struct agent *agent = agent_of(client);
    struct error error;
    struct parcel *parcel = parcels_find_for(frontend->region, agent, local_id, &error);
    if (!parcel || !parcels_transfer(frontend->region, agent, parcel, kind, owner_id, &error))
        alert_refusal(client, ACTIONS[kind], &error);
    else if (kind != TRANSFER_ABANDON) /* after which the viewer has deselected it */
        parcels_send_selected(frontend, client, parcel);
}

static void on_release(lludp_client *client, const lludp_parcel_release *message, void *frontend)
{
    transfer(frontend, client, message->local_id, TRANSFER_ABANDON, (lludp_uuid){{0}});
}

static void on_reclaim(lludp_client *client, const lludp_parcel_reclaim *message, void *frontend)
{
    transfer(frontend, client, message->local_id, TRANSFER_RECLAIM, (lludp_uuid){{0}});
}

static void on_mark_as_content(lludp_client *client,
                               const lludp_parcel_god_mark_as_content *message, void *frontend)
{
    transfer(frontend, client, message->local_id, TRANSFER_TO_CONTENT, (lludp_uuid){{0}});
}

static void on_deed(lludp_client *client, const lludp_parcel_deed_to_group *message, void *frontend)
{
    transfer(frontend, client, message->local_id, TRANSFER_DEED, message->group_id);
}

static void on_force_owner(lludp_client *client, const lludp_parcel_god_force_owner *message,
                           void *frontend)
{
    transfer(frontend, client, message->local_id, TRANSFER_FORCE, message->owner_id);
}

void parcel_edits_subscribe(struct frontend *frontend)
{
    lludp_on_parcel_divide(frontend->lludp, on_divide, frontend);
    lludp_on_parcel_join(frontend->lludp, on_join, frontend);
    lludp_on_parcel_release(frontend->lludp, on_release, frontend);
    lludp_on_parcel_reclaim(frontend->lludp, on_reclaim, frontend);
    lludp_on_parcel_god_mark_as_content(frontend->lludp, on_mark_as_content, frontend);
    lludp_on_parcel_deed_to_group(frontend->lludp, on_deed, frontend);
    lludp_on_parcel_god_force_owner(frontend->lludp, on_force_owner, frontend);
}
