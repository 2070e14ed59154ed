/* ObjectPermissions, ObjectGroup and ObjectOwner. Their Override bit is not read: the actor says
 * whether the sender is a god. */
#include "region/terms.h"

#include "region/authority.h"
#include "viewer/refusals.h"
#include "viewer/subjects.h"

static void on_permissions(lludp_client *client, const lludp_object_permissions *message,
                           void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct refusals refusals = {.client = client, .action = "change its permissions"};
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_permissions_object_data *change = &message->object_data[i];
        struct prim *prim = authority_find_prim(region, agent_of(client), change->object_local_id);
        struct error error;
        if (!terms_change_mask(region, agent_of(client), prim, change->field, change->mask,
                               change->set, &error))
            refusals_add(&refusals, prim, &error);
    }
}

static void on_group(lludp_client *client, const lludp_object_group *message, void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct refusals refusals = {.client = client, .action = "set its group"};
    for (size_t i = 0; i < message->object_data_count; i++) {
        struct prim *prim =
            authority_find_prim(region, agent_of(client), message->object_data[i].object_local_id);
        struct error error;
        if (!terms_set_group(region, agent_of(client), prim, message->group_id, &error))
            refusals_add(&refusals, prim, &error);
    }
}

static void on_owner(lludp_client *client, const lludp_object_owner *message, void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct refusals refusals = {.client = client, .action = "change its owner"};
    for (size_t i = 0; i < message->object_data_count; i++) {
        struct prim *prim =
            authority_find_prim(region, agent_of(client), message->object_data[i].object_local_id);
        struct error error;
        if (!terms_set_owner(region, agent_of(client), prim, message->owner_id, message->group_id,
                             &error))
            refusals_add(&refusals, prim, &error);
    }
}

void terms_subscribe(struct frontend *frontend)
{
    lludp_on_object_permissions(frontend->lludp, on_permissions, frontend);
    lludp_on_object_group(frontend->lludp, on_group, frontend);
    lludp_on_object_owner(frontend->lludp, on_owner, frontend);
}
