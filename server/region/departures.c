/* One save is under way at a time and takes all who have left since the last, so a crowd that
 * leaves together costs a few commits. */
#include "region/departures.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/log.h"

struct batch {
    const struct departure *list;
    size_t count;
};

struct save {
    struct letter letter;
    struct departures *departures;
    bool succeeded;
    size_t count;
    struct departure list[];
};

static struct batch unsaved(const struct departures *departures)
{
    size_t first = departures->count;
    while (first > 0 && departures->list[first - 1].number > departures->saved_number)
        first--;
    return (struct batch){departures->list + first, departures->count - first};
}

static bool write_batch(struct db *db, void *context, struct error *error)
{
    const struct batch *batch = context;
    for (size_t i = 0; i < batch->count; i++) {
        const struct departure *departure = &batch->list[i];
        if (!accounts_set_place(db, departure->agent_id, ACCOUNT_LAST_PLACE, &departure->place,
                                error) &&
            error->kind != ERROR_NOT_FOUND)
            return error_prefix(error, "cannot save where avatars were when they left");
    }
    return true;
}

static void run_save(struct db *db, void *context)
{
    struct save *save = context;
    struct batch batch = {save->list, save->count};
    struct error error;
    save->succeeded = db_transaction(db, write_batch, &batch, &error);
    if (!save->succeeded)
        log_error("%s; trying again shortly", error.text);
    mailbox_reply(save->departures->mailbox, &save->letter);
}

static void finish_save(struct letter *letter)
{
    struct save *save = (struct save *)letter;
    struct departures *departures = save->departures;
    departures->is_saving = false;
    if (save->succeeded) {
        departures->saved_number = save->list[save->count - 1].number;
        departures_save(departures);
    }
    free(save);
}

bool departures_are_saved(const struct departures *departures)
{
    return departures->saved_number == departures->last_number;
}

void departures_save(struct departures *departures)
{
    if (departures->is_saving || departures_are_saved(departures))
        return;
    struct batch batch = unsaved(departures);
    struct save *save = malloc(sizeof *save + batch.count * sizeof *batch.list);
    if (!save)
        return;
    *save = (struct save){
        .letter.deliver = finish_save, .departures = departures, .count = batch.count};
    memcpy(save->list, batch.list, batch.count * sizeof *batch.list);
    departures->is_saving = grid_submit(departures->grid, GRID_COMMITS, run_save, save);
    if (!departures->is_saving)
        free(save);
}

/* Drops the agent's earlier departure, and those that are saved and old. */
static void forget(struct departures *departures, lludp_uuid agent_id, lludp_time_ms now)
{
    size_t kept = 0;
    for (size_t i = 0; i < departures->count; i++) {
        const struct departure *departure = &departures->list[i];
        bool is_done = departure->number <= departures->saved_number &&
                       now - departure->left_ms > DEPARTURES_MEMORY_MS;
        if (!is_done && !lludp_uuid_equal(departure->agent_id, agent_id))
            departures->list[kept++] = *departure;
    }
    departures->count = kept;
}

void departures_add(struct departures *departures, lludp_uuid agent_id,
                    const struct account_place *place)
{
    lludp_time_ms now = clock_now_ms();
    forget(departures, agent_id, now);
    struct departure *list = departures->count < DEPARTURES_MAX
                                 ? array_extend(departures->list, departures->count, sizeof *list)
                                 : NULL;
    if (!list) {
        log_error("no room to note where %s left; it keeps its earlier last place",
                  lludp_uuid_format(agent_id).text);
        return;
    }
    departures->list = list;
    list[departures->count++] =
        (struct departure){agent_id, *place, now, ++departures->last_number};
    departures_save(departures);
}

void departures_find(const struct departures *departures, lludp_uuid agent_id,
                     struct account_place *place)
{
    for (size_t i = 0; i < departures->count; i++) {
        if (lludp_uuid_equal(departures->list[i].agent_id, agent_id))
            *place = departures->list[i].place;
    }
}

bool departures_close(struct departures *departures, struct db *db, struct error *error)
{
    bool succeeded = true;
    if (!departures_are_saved(departures)) {
        struct batch batch = unsaved(departures);
        succeeded = db_transaction(db, write_batch, &batch, error);
    }
    free(departures->list);
    return succeeded;
}
