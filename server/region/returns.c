/* Objects wait in consignments, one for each owner and reason. Batches come off the end of the
 * first. */
#include "region/returns.h"

#include <stdlib.h>

#include "base/log.h"
#include "region/notices.h"
#include "region/object_items.h"
#include "region/objects.h"
#include "world/ownership.h"

enum { BUSY_RETRY_MS = 250 };

struct consignment {
    STAILQ_ENTRY(consignment) among_waiting;
    lludp_uuid owner_id;
    const char *reason; /* NULL for what is discarded */
    struct object_set objects;
    size_t returned_count;
};

struct batch {
    struct letter letter;
    struct region *region;
    struct object *objects[RETURNS_BATCH_OBJECTS];
    struct object_set set;
    bool is_discarded;
    lludp_uuid heir_ids[2]; /* the first that has an inventory gets the item */
    struct kept_item item;
    bool succeeded, is_item_refused;
    struct error error;
};

static bool write_item(struct db *db, struct batch *batch, struct error *error)
{
    struct packing packing = {.is_beyond_refusal = true};
    for (size_t i = 0; i < sizeof batch->heir_ids / sizeof batch->heir_ids[0]; i++) {
        packing.owner_id = batch->heir_ids[i];
        if (inventory_find_system_folder(db, packing.owner_id, FOLDER_LOST_AND_FOUND,
                                         &packing.folder_id, error))
            return object_item_create(db, &batch->set, &packing, &batch->item, error);
        if (error->kind != ERROR_NOT_FOUND)
            return false;
    }
    return error_set_kind(error, ERROR_REFUSED, "there is no account to return them to");
}

static bool write_batch(struct db *db, void *context, struct error *error)
{
    struct batch *batch = context;
    if (!removal_write(db, &batch->region->hold, &batch->set, error))
        return false;
    const bool is_written = batch->is_discarded || write_item(db, batch, error);
    batch->is_item_refused = !is_written && error->kind == ERROR_REFUSED;
    return is_written;
}

static void run_batch(struct db *db, void *context)
{
    struct batch *batch = context;
    batch->succeeded = db_transaction(db, write_batch, batch, &batch->error);
    mailbox_reply(&batch->region->mailbox, &batch->letter);
}

/* Of the first consignment. */
static void release(struct region *region)
{
    struct consignment *consignment = STAILQ_FIRST(&region->returns.waiting);
    STAILQ_REMOVE_HEAD(&region->returns.waiting, among_waiting);
    removal_finish(region, &consignment->objects, false);
    free(consignment->objects.objects);
    free(consignment);
}

static void conclude(struct region *region, const struct consignment *consignment)
{
    const size_t count = consignment->returned_count;
    if (consignment->reason && count > 0)
        notices_tell(region, consignment->owner_id,
                     "%zu of your objects in %s %s returned to your Lost And Found folder, "
                     "because %s.",
                     count, region->identity.name, count == 1 ? "was" : "were",
                     consignment->reason);
    release(region);
}

static void on_due(uv_timer_t *timer);

static void finish_batch(struct letter *letter)
{
    struct batch *batch = (struct batch *)letter;
    struct region *region = batch->region;
    struct consignment *consignment = STAILQ_FIRST(&region->returns.waiting);
    region->returns.is_committing = false;
    /* An object that fits in no item must not shield its owner's others. */
    const bool goes_on = batch->succeeded || batch->is_item_refused;
    removal_finish(region, &batch->set, batch->succeeded);
    if (batch->succeeded) {
        consignment->returned_count += batch->set.count;
        if (!batch->is_discarded)
            notices_tell_of_item(region, &batch->item.item);
    } else {
        log_error("%zu objects were not cleared away: %s",
                  batch->set.count + (goes_on ? 0 : consignment->objects.count), batch->error.text);
    }
    if (!goes_on || consignment->objects.count == 0)
        conclude(region, consignment);
    free(batch);
    if (!STAILQ_EMPTY(&region->returns.waiting))
        uv_timer_start(&region->returns.timer, on_due, 0, 0);
}

static void fill(struct batch *batch, const struct consignment *consignment)
{
    struct object *const *waiting = consignment->objects.objects;
    size_t weight = 0;
    batch->set.objects = batch->objects;
    for (size_t i = consignment->objects.count;
         i-- > 0 && batch->set.count < RETURNS_BATCH_OBJECTS &&
         object_item_has_room(batch->set.count, &weight, waiting[i]);)
        batch->objects[batch->set.count++] = waiting[i];
    batch->is_discarded = !consignment->reason;
    batch->heir_ids[0] = consignment->owner_id;
    batch->heir_ids[1] = batch->region->estate.owner_id;
}

static void on_due(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    struct consignment *consignment = STAILQ_FIRST(&region->returns.waiting);
    struct batch *batch = malloc(sizeof *batch);
    if (batch) {
        *batch = (struct batch){.letter.deliver = finish_batch, .region = region};
        fill(batch, consignment);
        region->returns.is_committing = grid_submit(region->grid, GRID_COMMITS, run_batch, batch);
        if (region->returns.is_committing) {
            consignment->objects.count -= batch->set.count;
            return;
        }
        free(batch);
    }
    uv_timer_start(timer, on_due, BUSY_RETRY_MS, 0);
}

static struct consignment *find(const struct returns *returns, lludp_uuid owner_id,
                                const char *reason)
{
    struct consignment *consignment;
    STAILQ_FOREACH(consignment, &returns->waiting, among_waiting)
    {
        if (consignment->reason == reason && lludp_uuid_equal(consignment->owner_id, owner_id))
            break;
    }
    return consignment;
}

static bool consign(struct region *region, struct object *object, lludp_uuid owner_id,
                    const char *reason)
{
    if (object->is_reserved || object->wearer)
        return false;
    struct returns *returns = &region->returns;
    struct consignment *known = find(returns, owner_id, reason);
    struct consignment *consignment = known ? known : calloc(1, sizeof *consignment);
    if (!consignment || !object_set_add(&consignment->objects, object)) {
        if (!known)
            free(consignment);
        return false;
    }
    object->is_reserved = object->is_leaving = true;
    if (!known) {
        consignment->owner_id = owner_id;
        consignment->reason = reason;
        STAILQ_INSERT_TAIL(&returns->waiting, consignment, among_waiting);
    }
    if (!returns->is_committing && !uv_is_active((uv_handle_t *)&returns->timer))
        uv_timer_start(&returns->timer, on_due, 0, 0);
    return true;
}

bool returns_send_back(struct region *region, struct object *object, const char *reason)
{
    return consign(region, object, ownership_keeper_id(object), reason);
}

bool returns_discard(struct region *region, struct object *object)
{
    return consign(region, object, (lludp_uuid){{0}}, NULL);
}

void returns_close(struct region *region)
{
    while (!STAILQ_EMPTY(&region->returns.waiting))
        release(region);
}
