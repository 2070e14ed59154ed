/* Attachments and HUDs, to and from the inventory.
 *
 * The viewer keeps the Current Outfit folder: it links an item once it sees it worn, and unlinks it
 * before it detaches. At login it asks for whatever is linked there and has not yet appeared. */
#include <stdlib.h>

#include "base/log.h"
#include "viewer/alerts.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"
#include "world/attachments.h"

enum { POINT_ADDS = 0x80 };

/* Passes from the lookup to the commit, if it needs one. */
struct request {
    struct region *region;
    struct wearing wearing;
    bool is_restoring;
};

struct loading {
    struct lookup lookup;
    struct request request;
    struct wearing *wearing; /* that of `request`, for the reply to take */
};

struct saving {
    struct commit commit;
    struct request request;
};

struct attachment_place attachments_place_of(uint8_t wire_point)
{
    return (struct attachment_place){wire_point & (POINT_ADDS - 1), !(wire_point & POINT_ADDS)};
}

static void put_on(lludp_client *client, struct request *request)
{
    struct agent *agent = visit_of(client)->agent;
    struct wearing *wearing = &request->wearing;
    wearing_put_on(request->region, agent, wearing);
    if (wearing->has_refusal && request->is_restoring)
        log_info("%s has not got all attachments back: %s", agent->name, wearing->refusal.text);
    else if (wearing->has_refusal)
        alert_refusal(client, "attach", &wearing->refusal);
}

static bool save_points(struct db *db, void *context, struct error *error)
{
    struct saving *saving = context;
    return wearing_save_points(db, &saving->request.wearing, error);
}

static void finish_saving(lludp_client *client, struct commit *commit)
{
    struct saving *saving = (struct saving *)commit;
    struct wearing *wearing = &saving->request.wearing;
    if (client && commit->succeeded) {
        for (size_t i = 0; i < wearing->count; i++) {
            if (wearing->garments[i].changed_item)
                inventory_send_item(client, &wearing->garments[i].changed_item->item, 0,
                                    (lludp_uuid){{0}});
        }
        put_on(client, &saving->request);
    } else if (client) {
        alert_refusal(client, "attach", &commit->error);
    }
    wearing_free(wearing);
    free(saving);
}

static bool load(struct db *db, void *context, struct error *error)
{
    struct loading *loading = context;
    if (loading->request.is_restoring && !wearing_add_outfit(db, loading->wearing, error))
        return false;
    wearing_load(db, loading->wearing);
    return true;
}

static void finish_loading(lludp_client *client, const struct lookup *lookup)
{
    const struct loading *loading = (const struct loading *)lookup;
    struct request request = loading->request;
    *loading->wearing = (struct wearing){0};
    struct saving *saving =
        wearing_has_new_points(&request.wearing) ? malloc(sizeof *saving) : NULL;
    if (saving) {
        *saving = (struct saving){{.write = save_points, .finish = finish_saving}, request};
        commit_start(request.region, client, &saving->commit);
    } else {
        put_on(client, &request);
        wearing_free(&request.wearing);
    }
}

static void release(struct lookup *lookup)
{
    wearing_free(((struct loading *)lookup)->wearing);
}

static void finish_waiting(lludp_client *client, struct commit *commit)
{
    (void)client;
    free(commit);
}

/* Makes the client's later jobs and messages wait for the attachments that are being saved, so that
 * they read those items as they were taken off. */
static void await_saves(struct region *region, lludp_client *client)
{
    struct commit *commit =
        worn_saves_are_under_way(&region->worn_saves) ? malloc(sizeof *commit) : NULL;
    if (commit) {
        *commit = (struct commit){.write = commit_write_nothing, .finish = finish_waiting};
        commit_start(region, client, commit);
    }
}

static void start(lludp_client *client, struct loading *loading)
{
    await_saves(loading->request.region, client);
    lookup_start(client, &loading->lookup);
}

void attachments_tell_not_saved(struct agent *wearer, const struct object *attachment,
                                const struct error *error)
{
    struct error named = *error;
    error_prefix(&named, "\"%s\"", prim_text(object_root(attachment), PRIM_NAME));
    alert_refusal(client_of(wearer), "save your changes to an attachment", &named);
}

/* NULL if the agent has no avatar yet, or without memory. */
static struct loading *begin(const struct frontend *frontend, const struct agent *agent)
{
    struct loading *loading = agent->has_arrived ? malloc(sizeof *loading) : NULL;
    if (loading) {
        *loading = (struct loading){
            .lookup = {.read = load, .reply = finish_loading, .release = release},
            .request = {.region = frontend->region, .wearing.owner_id = agent->session.agent_id},
            .wearing = &loading->request.wearing,
        };
    }
    return loading;
}

static void add_unless_worn(struct loading *loading, const struct agent *agent, lludp_uuid item_id,
                            uint8_t wire_point)
{
    if (!attachments_find_item(&agent->avatar, item_id))
        wearing_add(loading->wearing, item_id, attachments_place_of(wire_point));
}

void attachments_restore(const struct frontend *frontend, lludp_client *client)
{
    struct loading *loading = begin(frontend, visit_of(client)->agent);
    if (!loading)
        return;
    loading->request.is_restoring = true;
    start(client, loading);
}

static void on_rez_single(lludp_client *client, const lludp_rez_single_attachment_from_inv *message,
                          void *context)
{
    const struct agent *agent = visit_of(client)->agent;
    struct loading *loading = begin(context, agent);
    if (!loading)
        return;
    add_unless_worn(loading, agent, message->item_id, message->attachment_pt);
    start(client, loading);
}

static void on_rez_multiple(lludp_client *client,
                            const lludp_rez_multiple_attachments_from_inv *message, void *context)
{
    const struct agent *agent = visit_of(client)->agent;
    struct loading *loading = begin(context, agent);
    if (!loading)
        return;
    for (size_t i = 0; i < message->object_data_count; i++)
        add_unless_worn(loading, agent, message->object_data[i].item_id,
                        message->object_data[i].attachment_pt);
    start(client, loading);
}

static void take_off(struct region *region, lludp_client *client, struct object *worn)
{
    struct error error;
    if (worn && wearing_may_change(agent_of(client), &error))
        wearing_take_off(region, worn);
    else if (worn)
        alert_refusal(client, "detach", &error);
}

static void on_detach_item(lludp_client *client, const lludp_detach_attachment_into_inv *message,
                           void *context)
{
    const struct frontend *frontend = context;
    struct object *worn = attachments_find_item(&visit_of(client)->agent->avatar, message->item_id);
    take_off(frontend->region, client, worn);
    await_saves(frontend->region, client);
}

static void on_detach(lludp_client *client, const lludp_object_detach *message, void *context)
{
    const struct frontend *frontend = context;
    for (size_t i = 0; i < message->object_data_count; i++) {
        struct object *worn =
            attachments_find_own(frontend->region->world, &visit_of(client)->agent->avatar,
                                 message->object_data[i].object_local_id);
        take_off(frontend->region, client, worn);
    }
    await_saves(frontend->region, client);
}

void attachments_subscribe(struct frontend *frontend)
{
    lludp_on_rez_single_attachment_from_inv(frontend->lludp, on_rez_single, frontend);
    lludp_on_rez_multiple_attachments_from_inv(frontend->lludp, on_rez_multiple, frontend);
    lludp_on_detach_attachment_into_inv(frontend->lludp, on_detach_item, frontend);
    lludp_on_object_detach(frontend->lludp, on_detach, frontend);
}
