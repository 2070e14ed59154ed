/* Runs a message's edits on the commit queue, and answers once they are on disk. */
#include "viewer/inventory_batch.h"

#include <stdlib.h>

#include "viewer/alerts.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"

struct batch {
    struct commit commit;
    struct region *region;
    lludp_uuid owner_id;
    size_t count;
    size_t first, end; /* the edits of the current commit */
    /* The user is shown the first refusal only. */
    const struct edit *refused;
    struct error refusal;
    bool has_told;
    struct edit edits[];
};

static bool apply(struct db *db, struct batch *batch, struct edit *edit, struct error *error)
{
    edit->has_stored = edit->is_unfinished = false;
    edit->is_refused = !edit->kind->apply(db, edit, error);
    if (!edit->is_refused)
        return true;
    if (error->kind != ERROR_REFUSED && error->kind != ERROR_NOT_FOUND)
        return false;
    if (!batch->refused) {
        batch->refused = edit;
        batch->refusal = *error;
    }
    edit->has_stored = edit->is_unfinished = false;
    return !edit->kind->after_refusal || edit->kind->after_refusal(db, edit, error);
}

static bool write_edits(struct db *db, void *context, struct error *error)
{
    struct batch *batch = context;
    batch->refused = NULL;
    for (batch->end = batch->first; batch->end < batch->count;) {
        struct edit *edit = &batch->edits[batch->end];
        if (!apply(db, batch, edit, error))
            return false;
        batch->end += !edit->is_unfinished;
        if (edit->kind->is_slow)
            break;
    }
    return true;
}

/* What is true cannot be told, but callbacks are ended. */
static void give_up(lludp_client *client, const struct batch *batch)
{
    alert_refusal(client, batch->edits[batch->first].kind->action, &batch->commit.error);
    for (size_t i = batch->first; i < batch->count; i++) {
        if (batch->edits[i].callback_id)
            inventory_send_no_item(client, batch->edits[i].callback_id);
    }
}

static void answer(lludp_client *client, struct batch *batch)
{
    if (batch->refused && !batch->has_told) {
        alert_refusal(client, batch->refused->kind->action, &batch->refusal);
        batch->has_told = true;
    }
    for (; batch->first < batch->end; batch->first++) {
        const struct edit *edit = &batch->edits[batch->first];
        if (edit->kind->answer)
            edit->kind->answer(client, edit);
    }
}

static void finish(lludp_client *client, struct commit *commit)
{
    struct batch *batch = (struct batch *)commit;
    if (client && commit->succeeded) {
        answer(client, batch);
        batch_start(client, batch);
        return;
    }
    if (client)
        give_up(client, batch);
    free(batch);
}

struct batch *batch_create(const struct frontend *frontend, lludp_client *client, size_t capacity)
{
    struct batch *batch = calloc(1, sizeof *batch + capacity * sizeof batch->edits[0]);
    if (!batch) {
        struct error error;
        error_no_memory(&error);
        alert_refusal(client, "change your inventory", &error);
        return NULL;
    }
    batch->commit.write = write_edits;
    batch->commit.finish = finish;
    batch->region = frontend->region;
    batch->owner_id = lludp_client_agent_id(client);
    return batch;
}

struct edit *batch_add(struct batch *batch, const struct edit_kind *kind)
{
    struct edit *edit = &batch->edits[batch->count++];
    edit->kind = kind;
    edit->owner_id = batch->owner_id;
    return edit;
}

void batch_start(lludp_client *client, struct batch *batch)
{
    if (batch->first < batch->count)
        commit_start(batch->region, client, &batch->commit);
    else
        free(batch);
}
