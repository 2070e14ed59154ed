/* Saves go to the ordered commit queue as they are made. After a failure, an attachment that is
 * still worn is marked again; of one that is not, the save itself is kept and tried again. */
#include "region/worn_saves.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "db/doubt.h"
#include "region/agents.h"
#include "region/object_save.h"
#include "world/attachments.h"

struct worn_save {
    struct letter letter;
    struct region *region;
    struct worn_save *next; /* among the pending */
    bool is_queued, is_superseded, succeeded;
    struct error error;
    struct object_save object;
};

void worn_saves_init(struct worn_saves *saves, uv_loop_t *loop)
{
    uv_timer_init(loop, &saves->timer);
    TAILQ_INIT(&saves->unsaved);
}

static void on_tick(uv_timer_t *timer);

static void schedule(struct worn_saves *saves, unsigned delay_ms)
{
    if (!uv_is_active((uv_handle_t *)&saves->timer))
        uv_timer_start(&saves->timer, on_tick, delay_ms, 0);
}

void worn_saves_mark(struct region *region, struct object *attachment)
{
    struct worn_saves *saves = &region->worn_saves;
    attachment->attachment_offset = object_root(attachment)->position;
    if (attachment->is_unsaved)
        return;
    if (TAILQ_EMPTY(&saves->unsaved))
        saves->selected_due_ms = clock_now_ms() + WORN_SAVES_SELECTED_MS;
    attachment->is_unsaved = true;
    TAILQ_INSERT_TAIL(&saves->unsaved, attachment, among_unsaved);
    schedule(saves, WORN_SAVES_DELAY_MS);
}

static void discard(struct worn_saves *saves, struct worn_save **link)
{
    struct worn_save *save = *link;
    *link = save->next;
    saves->pending_count--;
    object_destroy(save->object.copy);
    free(save);
}

static bool write_save(struct db *db, void *context, struct error *error)
{
    struct worn_save *save = context;
    return object_save_write(db, &save->object, error);
}

static bool can_be_retried(const struct worn_save *save)
{
    return !save->succeeded && (save->error.kind == ERROR_FAILED || save->error.kind == ERROR_BUSY);
}

static void run_save(struct db *db, void *context)
{
    struct worn_save *save = context;
    save->succeeded = db_repeatable_transaction(db, write_save, save, &save->error);
    if (can_be_retried(save))
        log_failure(&save->error, "an edited attachment waits to be saved");
    mailbox_reply(&save->region->mailbox, &save->letter);
}

static void finish_save(struct letter *letter)
{
    struct worn_save *save = (struct worn_save *)letter;
    struct region *region = save->region;
    struct agent *wearer = agents_find_by_id(region, save->object.copy->owner_id);
    save->is_queued = false;
    if (can_be_retried(save)) {
        struct object *worn =
            wearer ? attachments_find_item(&wearer->avatar, save->object.item_id) : NULL;
        schedule(&region->worn_saves, CHANGES_RETRY_MS);
        if (worn)
            worn_saves_mark(region, worn);
        else if (!save->is_superseded)
            return;
    } else if (wearer && save->succeeded) {
        region->observer.item_received(wearer, &save->object.item.item);
    } else if (wearer) {
        region->observer.attachment_not_saved(wearer, save->object.copy, &save->error);
    }
    struct worn_save **link = &region->worn_saves.pending;
    while (*link != save)
        link = &(*link)->next;
    discard(&region->worn_saves, link);
}

static void submit(struct worn_save *save)
{
    save->is_queued = grid_submit(save->region->grid, GRID_COMMITS, run_save, save);
    if (!save->is_queued)
        schedule(&save->region->worn_saves, WORN_SAVES_DELAY_MS);
}

void worn_saves_supersede(struct worn_saves *saves, lludp_uuid item_id)
{
    for (struct worn_save *save = saves->pending; save; save = save->next) {
        if (lludp_uuid_equal(save->object.item_id, item_id))
            save->is_superseded = true;
    }
}

bool worn_saves_await_item(const struct worn_saves *saves, lludp_uuid item_id)
{
    for (const struct worn_save *save = saves->pending; save; save = save->next) {
        if (lludp_uuid_equal(save->object.item_id, item_id))
            return true;
    }
    return false;
}

bool worn_saves_await_wearer(const struct worn_saves *saves, lludp_uuid wearer_id)
{
    for (const struct worn_save *save = saves->pending; save; save = save->next) {
        if (lludp_uuid_equal(save->object.copy->owner_id, wearer_id))
            return true;
    }
    return false;
}

void worn_saves_flush(struct region *region, struct object *attachment)
{
    struct worn_saves *saves = &region->worn_saves;
    if (!attachment->is_unsaved)
        return;
    attachment->is_unsaved = false;
    TAILQ_REMOVE(&saves->unsaved, attachment, among_unsaved);
    /* A save would be committed after the exchange, and undo it. The exchange holds the edits. */
    if (attachment->is_reserved)
        return;

    struct worn_save *save = saves->pending_count < WORN_SAVES_MAX ? malloc(sizeof *save) : NULL;
    if (save)
        *save = (struct worn_save){.letter.deliver = finish_save, .region = region};
    if (!save || !object_save_begin(region, attachment, &save->object, &save->error)) {
        log_error("no room to save an edited attachment of %s",
                  lludp_uuid_format(attachment->owner_id).text);
        free(save);
        return;
    }
    worn_saves_supersede(saves, attachment->item_id);
    save->next = saves->pending;
    saves->pending = save;
    saves->pending_count++;
    submit(save);
}

static void retry(struct worn_saves *saves)
{
    for (struct worn_save **link = &saves->pending; *link;) {
        struct worn_save *save = *link;
        if (!save->is_queued && save->is_superseded) {
            discard(saves, link);
            continue;
        }
        if (!save->is_queued)
            submit(save);
        link = &save->next;
    }
}

static void on_tick(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    struct worn_saves *saves = &region->worn_saves;
    retry(saves);
    const bool takes_selected = clock_now_ms() >= saves->selected_due_ms;
    struct object *next = TAILQ_FIRST(&saves->unsaved);
    for (size_t parts = 0; next && parts < WORN_SAVES_TICK_PARTS;) {
        struct object *attachment = next;
        next = TAILQ_NEXT(attachment, among_unsaved);
        if (attachment->is_reserved || (object_is_held(attachment) && !takes_selected) ||
            saves->pending_count >= WORN_SAVES_MAX / 2 ||
            worn_saves_await_item(saves, attachment->item_id))
            continue;
        parts += attachment->prim_count + object_item_count(attachment);
        worn_saves_flush(region, attachment);
    }
    if (takes_selected && !next)
        saves->selected_due_ms = clock_now_ms() + WORN_SAVES_SELECTED_MS;
    if (!TAILQ_EMPTY(&saves->unsaved))
        schedule(saves, WORN_SAVES_DELAY_MS);
}

bool worn_saves_close(struct region *region, struct error *error)
{
    bool is_saved = true;
    struct worn_saves *saves = &region->worn_saves;
    while (saves->pending) {
        struct worn_save *save = saves->pending;
        if (!save->is_superseded &&
            !db_repeatable_transaction(grid_db(region->grid), write_save, save, error))
            is_saved = error_prefix(error, "cannot save an edited attachment");
        discard(saves, &saves->pending);
    }
    return is_saved;
}
