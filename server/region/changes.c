/* One batch is under way at a time. Its objects leave the world's list of unsaved ones when their
 * snapshots are taken, and go back on it if the commit fails. */
#include "region/changes.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/log.h"
#include "db/doubt.h"
#include "region/state.h"
#include "region/storage.h"
#include "region/storage_form.h"

struct batch {
    struct letter letter;
    struct region *region;
    struct object_snapshot *snapshots;
    size_t count, size;
    struct unsaved_land unsaved_land;
    struct land_snapshot land;
    bool succeeded;
    struct error error;
};

static bool add_snapshot(struct batch *batch, const struct object *object)
{
    struct object_snapshot *snapshots =
        array_extend(batch->snapshots, batch->count, sizeof *snapshots);
    if (!snapshots)
        return false;
    batch->snapshots = snapshots;
    struct object_snapshot snapshot = {.id = object_root(object)->id, .owner_id = object->owner_id};
    stored_object_encode(&snapshot.record, object);
    if (snapshot.record.failed) {
        buffer_free(&snapshot.record);
        return false;
    }
    snapshots[batch->count++] = snapshot;
    batch->size += snapshot.record.size;
    return true;
}

static void add_land(struct batch *batch)
{
    struct unsaved_land *unsaved = &batch->region->changes.land;
    if (!unsaved->any || batch->region->changes.parcel_being_sold)
        return;
    if (!land_snapshot_take(&batch->land, batch->region->world, unsaved)) {
        land_snapshot_free(&batch->land);
        return;
    }
    batch->unsaved_land = *unsaved;
    *unsaved = (struct unsaved_land){0};
}

static bool is_empty(const struct batch *batch)
{
    return batch->count == 0 && !batch->unsaved_land.any;
}

static bool shows_on_map(const struct batch *batch)
{
    return batch->count > 0 || batch->land.patch_count > 0 || batch->unsaved_land.settings;
}

static bool has_unsaved(const struct region *region)
{
    return !TAILQ_EMPTY(&region->world->unsaved) || region->changes.land.any;
}

/* A reserved object waits: its snapshot would be committed after the exchange, and undo it. One
 * that is leaving need not, and may have long to wait for its turn. */
static void fill(struct batch *batch)
{
    struct world *world = batch->region->world;
    add_land(batch);
    struct object *next = TAILQ_FIRST(&world->unsaved);
    while (next && batch->size < CHANGES_BATCH_BYTES) {
        struct object *object = next;
        next = TAILQ_NEXT(object, among_unsaved);
        if ((!object->is_reserved || object->is_leaving) && add_snapshot(batch, object))
            world_set_unsaved(world, object, false);
    }
}

static void release(struct batch *batch)
{
    struct world *world = batch->region->world;
    for (size_t i = 0; i < batch->count; i++) {
        const struct prim *root = world_find_prim_by_id(world, batch->snapshots[i].id);
        if (root && !batch->succeeded)
            world_set_unsaved(world, root->object, true);
        buffer_free(&batch->snapshots[i].record);
    }
    free(batch->snapshots);
    if (!batch->succeeded)
        unsaved_land_add_all(&batch->region->changes.land, &batch->unsaved_land);
    land_snapshot_free(&batch->land);
}

static bool write_batch(struct db *db, void *context, struct error *error)
{
    const struct batch *batch = context;
    const struct region_hold *hold = &batch->region->hold;
    return storage_update_objects(db, hold, batch->snapshots, batch->count, error) &&
           (!shows_on_map(batch) || storage_raise_revision(db, hold->region_id, error)) &&
           (!batch->unsaved_land.any || land_snapshot_write(db, hold, &batch->land, error));
}

static bool commit(struct db *db, struct batch *batch, struct error *error)
{
    batch->succeeded = db_repeatable_transaction(db, write_batch, batch, error);
    return batch->succeeded ||
           error_prefix(error, "cannot save %zu changed objects%s", batch->count,
                        batch->unsaved_land.any ? " and the land" : "");
}

static void run_save(struct db *db, void *context)
{
    struct batch *batch = context;
    commit(db, batch, &batch->error);
    mailbox_reply(&batch->region->mailbox, &batch->letter);
}

static void on_due(uv_timer_t *timer);

static void schedule(struct region *region, unsigned delay_ms)
{
    struct changes *changes = &region->changes;
    if (has_unsaved(region) && !uv_is_active((uv_handle_t *)&changes->timer))
        uv_timer_start(&changes->timer, on_due, delay_ms, 0);
}

/* `failure` is NULL if saving works. Only a change is logged and told. */
static void note_outcome(struct region *region, const struct error *failure)
{
    struct changes *changes = &region->changes;
    const bool was_failing = changes->is_failing;
    changes->is_failing = failure != NULL;
    changes->failure_cause = failure ? error_storage_cause(failure) : NULL;
    if (changes->is_failing == was_failing)
        return;
    if (failure)
        log_write(failure->is_database_away ? LOG_LEVEL_DEBUG : LOG_LEVEL_ERROR,
                  "%s; refusing edits and trying again until it works", failure->text);
    else
        log_info("%s: changes are being saved again", region->identity.name);
    struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    region->observer.saving_changed(agent, failure);
}

static void finish_save(struct letter *letter)
{
    struct batch *batch = (struct batch *)letter;
    struct region *region = batch->region;
    region->changes.is_saving = region->changes.is_saving_land = false;
    region->changes.saves += batch->succeeded;
    region->changes.failed_saves += !batch->succeeded;
    if (batch->succeeded && shows_on_map(batch))
        mapping_note_change(region);
    release(batch);
    note_outcome(region, batch->succeeded || !has_unsaved(region) ? NULL : &batch->error);
    /* Unless the timer is running, whatever is unsaved has had its delay already. */
    if (!batch->succeeded)
        uv_timer_stop(&region->changes.timer);
    schedule(region, batch->succeeded ? 0 : CHANGES_RETRY_MS);
    free(batch);
}

static void on_due(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    if (region->changes.is_saving)
        return;
    if (!has_unsaved(region)) /* what could not be saved may have been removed since */
        note_outcome(region, NULL);
    struct batch *batch = malloc(sizeof *batch);
    if (batch) {
        *batch = (struct batch){.letter.deliver = finish_save, .region = region};
        fill(batch);
        region->changes.is_saving =
            !is_empty(batch) && grid_submit(region->grid, GRID_COMMITS, run_save, batch);
        region->changes.is_saving_land = region->changes.is_saving && batch->unsaved_land.any;
        if (region->changes.is_saving)
            return;
        release(batch);
        free(batch);
    }
    schedule(region, CHANGES_DELAY_MS);
}

bool changes_are_saved(const struct region *region, struct error *error)
{
    return !region->changes.is_failing ||
           error_set_kind(error, ERROR_REFUSED, "%s", region->changes.failure_cause);
}

bool changes_are_possible(const struct region *region, const struct prim *prim, struct error *error)
{
    if (prim->object->is_reserved)
        return error_set_kind(error, ERROR_REFUSED,
                              "it is being taken, put down or linked, or is crossing a border");
    if (!changes_are_saved(region, error))
        return false;
    return region->world->next_ids.crc < region->world->id_limits.crc ||
           error_set_kind(error, ERROR_BUSY, "the region is short of ids; try again");
}

bool changes_have_crcs_for(const struct region *region, const struct object *object,
                           struct error *error)
{
    const struct world *world = region->world;
    return world->id_limits.crc - world->next_ids.crc >= object->prim_count ||
           error_set_kind(error, ERROR_BUSY, "the region is short of ids; try again");
}

void changes_show(struct region *region, struct prim *prim, unsigned what)
{
    prim->crc = world_draw_crc(region->world);
    upkeep_renew_id_limits(region);
    region->observer.prim_changed(prim, what, region->observer.context);
}

void changes_mark(struct region *region, struct prim *prim, unsigned what)
{
    changes_show(region, prim, what);
    if (prim->object->wearer) {
        worn_saves_mark(region, prim->object);
        return;
    }
    world_set_unsaved(region->world, prim->object, true);
    schedule(region, CHANGES_DELAY_MS);
}

void changes_mark_settings(struct region *region)
{
    region->changes.land.settings = region->changes.land.any = true;
    schedule(region, CHANGES_DELAY_MS);
}

void changes_mark_parcel(struct region *region, int32_t local_id)
{
    unsaved_land_add_parcel(&region->changes.land, local_id);
    schedule(region, CHANGES_DELAY_MS);
}

void changes_mark_patch(struct region *region, uint32_t patch)
{
    unsaved_land_add_patch(&region->changes.land, patch);
    schedule(region, CHANGES_DELAY_MS);
}

bool changes_may_hide_owner(const struct region *region, lludp_uuid owner_id)
{
    const struct world *world = region->world;
    for (uint32_t i = 0; i < world->land.parcel_count; i++) {
        if (lludp_uuid_equal(world->land.parcels[i]->owner_id, owner_id))
            return true;
    }
    const struct object *object;
    TAILQ_FOREACH(object, &world->unsaved, among_unsaved)
    {
        if (lludp_uuid_equal(object->owner_id, owner_id))
            return true;
    }
    return false;
}

bool changes_are_on_disk(const struct region *region)
{
    return !region->changes.is_saving && !has_unsaved(region);
}

void changes_save_now(struct region *region)
{
    on_due(&region->changes.timer);
}

bool changes_close(struct region *region, struct error *error)
{
    bool is_saved = true;
    while (is_saved && has_unsaved(region)) {
        struct batch batch = {.region = region};
        fill(&batch);
        is_saved = !is_empty(&batch) ? commit(grid_db(region->grid), &batch, error)
                                     : error_set(error, "some changes could not be saved");
        release(&batch);
    }
    return is_saved;
}
