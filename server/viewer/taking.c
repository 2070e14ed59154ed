/* Objects leaving the world for inventories. Objects that are refused stay, and the rest go. */
#include "region/taking.h"

#include <stdlib.h>

#include "region/authority.h"
#include "region/saving_back.h"
#include "viewer/alerts.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"
#include "viewer/refusals.h"
#include "viewer/subjects.h"

enum destination {
    TO_COPY = 1,
    TO_PRIM = 2,
    TO_INVENTORY = 4,
    TO_GOD = 5,
    TO_TRASH = 6,
    TO_OWNER = 9,
    TO_LAST_OWNER = 10,
};

static const struct route {
    enum destination destination;
    enum taking_kind kind;
    const char *action;
} ROUTES[] = {
    {TO_COPY, TAKING_COPY, "take a copy"},       {TO_INVENTORY, TAKING_TAKE, "take it"},
    {TO_GOD, TAKING_FORCED_COPY, "take a copy"}, {TO_TRASH, TAKING_DELETE, "delete it"},
    {TO_OWNER, TAKING_RETURN, "return it"},      {TO_LAST_OWNER, TAKING_RETURN, "return it"},
};

struct request {
    struct commit commit;
    struct region *region;
    lludp_uuid transaction_id;
    struct refusals refusals;
    union {
        struct taking taking;
        struct saving_back saving_back;
    };
};

/* The viewer shows a busy cursor until it hears this. `client` is NULL if it has left. */
static void conclude(lludp_client *client, struct request *request)
{
    if (client)
        lludp_send_de_rez_ack(
            client, &(lludp_de_rez_ack){request->transaction_id, !request->refusals.has_told});
    free(request);
}

static void refuse(lludp_client *client, struct request *request)
{
    if (client)
        refusals_add(&request->refusals, NULL, &request->commit.error);
}

static void end_taking(lludp_client *client, struct request *request)
{
    taking_free(request->region, &request->taking);
    conclude(client, request);
}

static void start_round(lludp_client *client, struct request *request)
{
    if (taking_is_done(&request->taking)) {
        end_taking(client, request);
    } else if (taking_begin(request->region, &request->taking, &request->commit.error)) {
        commit_start(request->region, client, &request->commit);
    } else {
        refuse(client, request);
        end_taking(client, request);
    }
}

static bool write_round(struct db *db, void *context, struct error *error)
{
    struct request *request = context;
    return taking_write(db, &request->taking, error);
}

static void finish_round(lludp_client *client, struct commit *commit)
{
    struct request *request = (struct request *)commit;
    taking_finish(request->region, &request->taking, commit->succeeded);
    if (client && commit->succeeded) {
        taking_deliver_item(agent_of(client), &request->taking.item.item);
        start_round(client, request);
    } else {
        refuse(client, request);
        end_taking(client, request);
    }
}

static void take(lludp_client *client, struct request *request, const struct route *route,
                 const lludp_de_rez_object *message)
{
    struct agent *agent = agent_of(client);
    request->commit = (struct commit){.write = write_round, .finish = finish_round};
    request->refusals.action = route->action;
    request->taking = (struct taking){
        .kind = route->kind, .agent_id = agent->actor.id, .folder_id = message->destination_id};
    for (size_t i = 0; i < message->object_data_count; i++) {
        const struct prim *prim =
            authority_find_prim(request->region, agent, message->object_data[i].object_local_id);
        if (!taking_add(request->region, agent, &request->taking, prim, &request->commit.error))
            refuse(client, request);
    }
    start_round(client, request);
}

static bool write_saving_back(struct db *db, void *context, struct error *error)
{
    struct request *request = context;
    return saving_back_write(db, &request->saving_back, error);
}

static void finish_saving_back(lludp_client *client, struct commit *commit)
{
    struct request *request = (struct request *)commit;
    if (!commit->succeeded || !saving_back_apply(request->region, agent_of(client),
                                                 &request->saving_back, &commit->error))
        refuse(client, request);
    saving_back_free(&request->saving_back);
    conclude(client, request);
}

/* Viewers send all that is selected, but mean the first. */
static void save_back(lludp_client *client, struct request *request,
                      const lludp_de_rez_object *message)
{
    const struct agent *agent = agent_of(client);
    request->commit = (struct commit){.write = write_saving_back, .finish = finish_saving_back};
    request->refusals.action = "save it back";
    const uint32_t local_id =
        message->object_data_count ? message->object_data[0].object_local_id : 0;
    if (saving_back_begin(request->region, agent,
                          authority_find_prim(request->region, agent, local_id),
                          &request->saving_back, &request->commit.error)) {
        commit_start(request->region, client, &request->commit);
    } else {
        refuse(client, request);
        conclude(client, request);
    }
}

static void on_de_rez(lludp_client *client, const lludp_de_rez_object *message, void *context)
{
    const struct frontend *frontend = context;
    struct request *request = malloc(sizeof *request);
    if (!request)
        return;
    *request = (struct request){.region = frontend->region,
                                .transaction_id = message->transaction_id,
                                .refusals = {.client = client, .action = "take it"}};
    if (message->destination == TO_PRIM) {
        save_back(client, request, message);
        return;
    }
    for (size_t i = 0; i < sizeof ROUTES / sizeof ROUTES[0]; i++) {
        if (ROUTES[i].destination == message->destination) {
            take(client, request, &ROUTES[i], message);
            return;
        }
    }
    error_set_kind(&request->commit.error, ERROR_REFUSED, "objects cannot be sent there");
    refuse(client, request);
    conclude(client, request);
}

/* A god's "force delete". */
static void on_delete(lludp_client *client, const lludp_object_delete *message, void *context)
{
    const struct frontend *frontend = context;
    const struct agent *agent = agent_of(client);
    struct refusals refusals = {.client = client, .action = "destroy it"};
    for (size_t i = 0; i < message->object_data_count; i++) {
        const struct prim *prim =
            authority_find_prim(frontend->region, agent, message->object_data[i].object_local_id);
        struct error error;
        if (!taking_destroy(frontend->region, agent, prim, &error))
            refusals_add(&refusals, NULL, &error);
    }
}

void taking_subscribe(struct frontend *frontend)
{
    lludp_on_de_rez_object(frontend->lludp, on_de_rez, frontend);
    lludp_on_object_delete(frontend->lludp, on_delete, frontend);
}

void taking_deliver_item(struct agent *owner, const struct inventory_item *item)
{
    inventory_send_item(client_of(owner), item, 0, (lludp_uuid){{0}});
}
