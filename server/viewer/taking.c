/* Objects leaving the world for inventories. */
#include "viewer/alerts.h"
#include "viewer/inventory_messages.h"
#include "viewer/subjects.h"

void taking_deliver_item(struct agent *owner, const struct inventory_item *item)
{
    inventory_send_item(client_of(owner), item, 0, (lludp_uuid){{0}});
}

void taking_tell_of_return(struct agent *owner, size_t count, const char *reason, void *context)
{
    const struct frontend *frontend = context;
    alert_send(client_of(owner),
               "%zu of your objects in %s %s returned to your Lost And Found folder, because %s.",
               count, frontend->region->identity.name, count == 1 ? "was" : "were", reason);
}
