/* Objects coming into the world from items. Of the item in a message only the id is believed.
 *
 * A viewer deletes its own picture of an item that it expects to be used up as soon as it asks. If
 * the item is still there afterwards, it has to be sent again. */
#include "region/rezzing.h"

#include <stdlib.h>

#include "viewer/alerts.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

struct request {
    struct commit commit;
    struct region *region;
    struct rezzing rezzing;
    bool is_loaded;
    bool viewer_has_deleted;
    bool is_still_there;
};

/* Lends the request to the read pool. */
struct loading {
    struct lookup lookup;
    struct request **request; /* `own`, for the reply to take */
    struct request *own;
};

static void destroy(struct request *request)
{
    if (request)
        rezzing_free(&request->rezzing);
    free(request);
}

static bool write_resending(struct db *db, void *context, struct error *error)
{
    struct request *request = context;
    struct rezzing *rezzing = &request->rezzing;
    request->is_still_there =
        inventory_get_item(db, rezzing->agent_id, rezzing->request.item_id, &rezzing->item, error);
    return request->is_still_there &&
           inventory_raise_version(db, rezzing->agent_id, rezzing->item.item.folder_id, 1, error);
}

/* Also if the version could not be raised, as on a full disk. */
static void finish_resending(lludp_client *client, struct commit *commit)
{
    struct request *request = (struct request *)commit;
    if (client && request->is_still_there)
        inventory_send_item(client, &request->rezzing.item.item, 0, (lludp_uuid){{0}});
    destroy(request);
}

/* `client` is NULL if it has left. */
static void conclude(lludp_client *client, struct request *request, bool is_rezzed)
{
    const struct rezzing *rezzing = &request->rezzing;
    const bool is_own = client && rezzing_is_from_inventory(rezzing);
    if (client && !is_rezzed)
        alert_refusal(client, "rez it", &request->commit.error);
    if (is_own && is_rezzed && rezzing->uses_item_up) {
        inventory_send_removal(client, rezzing->item.item.id);
    } else if (is_own && (request->viewer_has_deleted ||
                          (rezzing->request.restores && rezzing->uses_item_up))) {
        request->commit = (struct commit){.write = write_resending, .finish = finish_resending};
        commit_start(request->region, client, &request->commit);
        return;
    }
    destroy(request);
}

static bool write_rez(struct db *db, void *context, struct error *error)
{
    struct request *request = context;
    return rezzing_write(db, &request->rezzing, error);
}

static void finish_rez(lludp_client *client, struct commit *commit)
{
    struct request *request = (struct request *)commit;
    rezzing_finish(request->region, agent_of(client), &request->rezzing, commit->succeeded);
    conclude(client, request, commit->succeeded);
}

/* Only a failure of the storage is the lookup's failure, which is logged. */
static bool load(struct db *db, void *context, struct error *error)
{
    struct request *request = ((struct loading *)context)->own;
    request->is_loaded = rezzing_load(db, &request->rezzing, &request->commit.error);
    *error = request->commit.error;
    return request->is_loaded || error->kind != ERROR_FAILED;
}

static void finish_loading(lludp_client *client, const struct lookup *lookup)
{
    const struct loading *loading = (const struct loading *)lookup;
    struct request *request = loading->own;
    *loading->request = NULL;
    if (request->is_loaded &&
        rezzing_begin(request->region, agent_of(client), &request->rezzing, &request->commit.error))
        commit_start(request->region, client, &request->commit);
    else
        conclude(client, request, false);
}

static void release(struct lookup *lookup)
{
    destroy(((struct loading *)lookup)->own);
}

static void start(const struct frontend *frontend, lludp_client *client,
                  const struct rez_request *asked, bool viewer_has_deleted)
{
    struct request *request = malloc(sizeof *request);
    if (!request)
        return;
    *request = (struct request){.commit = {.write = write_rez, .finish = finish_rez},
                                .region = frontend->region,
                                .rezzing.request = *asked,
                                .viewer_has_deleted = viewer_has_deleted};
    struct error *error = &request->commit.error;
    const bool is_prepared =
        rezzing_prepare(frontend->region, agent_of(client), &request->rezzing, error);
    struct loading *loading = is_prepared ? malloc(sizeof *loading) : NULL;
    if (!loading) {
        if (is_prepared)
            error_no_memory(error);
        conclude(client, request, false);
        return;
    }
    *loading = (struct loading){
        {.read = load, .reply = finish_loading, .replies_anyway = true, .release = release},
        &loading->own,
        request};
    lookup_start(client, &loading->lookup);
}

/* Initialises what RezObject and RezObjectFromNotecard have in common. */
#define AIMED_REQUEST(message)                                                                     \
    .group_id = (message)->group_id, .selects = (message)->rez_selected,                           \
    .aim = {(message)->ray_start, (message)->ray_end, (message)->ray_target_id,                    \
            (message)->bypass_raycast != 0, (message)->ray_end_is_intersection}

static void on_rez(lludp_client *client, const lludp_rez_object *message, void *context)
{
    const struct rez_request request = {AIMED_REQUEST(message), .item_id = message->item_id,
                                        .holder_id = message->from_task_id,
                                        .clears_trash = message->remove_item};
    start(context, client, &request, message->remove_item);
}

/* Viewers send one item. */
static void on_rez_from_notecard(lludp_client *client,
                                 const lludp_rez_object_from_notecard *message, void *context)
{
    if (message->inventory_data_count == 0 || lludp_uuid_is_null(message->notecard_item_id))
        return;
    const struct rez_request request = {
        AIMED_REQUEST(message), .item_id = message->inventory_data[0].item_id,
        .notecard_id = message->notecard_item_id, .holder_id = message->object_id};
    start(context, client, &request, false);
}

static void on_restore(lludp_client *client, const lludp_rez_restore_to_world *message,
                       void *context)
{
    const struct rez_request request = {.item_id = message->item_id,
                                        .group_id = agent_of(client)->actor.active_group_id,
                                        .restores = true,
                                        .clears_trash = true};
    start(context, client, &request, false);
}

void rezzing_subscribe(struct frontend *frontend)
{
    lludp_on_rez_object(frontend->lludp, on_rez, frontend);
    lludp_on_rez_object_from_notecard(frontend->lludp, on_rez_from_notecard, frontend);
    lludp_on_rez_restore_to_world(frontend->lludp, on_restore, frontend);
}
