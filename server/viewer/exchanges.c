/* Attachments, to and from the ground. Each object of a message has its own commit, and the first
 * that is refused ends the message. */
#include "region/exchanges.h"

#include <stdlib.h>

#include "viewer/alerts.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"
#include "world/attachments.h"

struct exchange {
    struct commit commit;
    struct region *region;
    union {
        struct pickup pickup;
        struct drop drop;
    };
};

static bool write_pickup(struct db *db, void *context, struct error *error)
{
    struct exchange *exchange = context;
    return pickup_write(db, &exchange->pickup, error);
}

/* The item goes first, since the viewer looks it up when the attachment appears. */
static void finish_pickup(lludp_client *client, struct commit *commit)
{
    struct exchange *exchange = (struct exchange *)commit;
    if (client && commit->succeeded)
        inventory_send_item(client, &exchange->pickup.item.item, 0, (lludp_uuid){{0}});
    const bool is_on = pickup_finish(exchange->region, agent_of(client), &exchange->pickup,
                                     commit->succeeded, &commit->error);
    if (client && !(commit->succeeded && is_on))
        alert_refusal(client, is_on ? "attach it" : "attach it, so it is in your inventory",
                      &commit->error);
    free(exchange);
}

static bool write_drop(struct db *db, void *context, struct error *error)
{
    struct exchange *exchange = context;
    return drop_write(db, &exchange->drop, error);
}

static void finish_drop(lludp_client *client, struct commit *commit)
{
    struct exchange *exchange = (struct exchange *)commit;
    drop_finish(exchange->region, agent_of(client), &exchange->drop, commit->succeeded);
    if (client && !commit->succeeded)
        alert_refusal(client, "drop it", &commit->error);
    else if (client && exchange->drop.removes_item)
        inventory_send_removal(client, exchange->drop.item_id);
    free(exchange);
}

/* NULL without memory. */
static struct exchange *create(struct region *region, db_work *write,
                               void (*finish)(lludp_client *client, struct commit *commit))
{
    struct exchange *exchange = malloc(sizeof *exchange);
    if (exchange)
        *exchange = (struct exchange){{.write = write, .finish = finish}, .region = region};
    return exchange;
}

static void refuse(lludp_client *client, const char *action, struct exchange *exchange)
{
    alert_refusal(client, action, &exchange->commit.error);
    free(exchange);
}

static void on_attach(lludp_client *client, const lludp_object_attach *message, void *context)
{
    const struct frontend *frontend = context;
    struct attachment_place place = attachments_place_of(message->attachment_point);
    for (size_t i = 0; i < message->object_data_count && i < ATTACHMENTS_MAX; i++) {
        struct exchange *exchange = create(frontend->region, write_pickup, finish_pickup);
        if (!exchange)
            return;
        if (!pickup_begin(frontend->region, agent_of(client),
                          message->object_data[i].object_local_id, place, &exchange->pickup,
                          &exchange->commit.error)) {
            refuse(client, "attach it", exchange);
            return;
        }
        commit_start(frontend->region, client, &exchange->commit);
        place.replaces = false; /* or each would push the last one off */
    }
}

static void on_drop(lludp_client *client, const lludp_object_drop *message, void *context)
{
    const struct frontend *frontend = context;
    for (size_t i = 0; i < message->object_data_count; i++) {
        struct exchange *exchange = create(frontend->region, write_drop, finish_drop);
        if (!exchange)
            return;
        if (!drop_begin(frontend->region, agent_of(client), message->object_data[i].object_local_id,
                        &exchange->drop, &exchange->commit.error)) {
            refuse(client, "drop it", exchange);
            return;
        }
        commit_start(frontend->region, client, &exchange->commit);
    }
}

void exchanges_subscribe(struct frontend *frontend)
{
    lludp_on_object_attach(frontend->lludp, on_attach, frontend);
    lludp_on_object_drop(frontend->lludp, on_drop, frontend);
}
