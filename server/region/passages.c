/* Those who come or go while a commit waits its turn share it, so a crowd costs a few. */
#include "region/passages.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/log.h"
#include "grid/chat_sessions.h"
#include "grid/classifieds.h"
#include "grid/group_notices.h"
#include "grid/messages.h"
#include "grid/visits.h"
#include "region/state.h"

enum { PASSAGES_PER_COMMIT = 64 };

struct passage {
    bool (*write)(struct db *db, const struct passage *passage, struct error *error);
    lludp_uuid account_id, session_id, region_id;
    const struct region_hold *hold;
    struct account_place last_place; /* an arrival's too, for the login after a crash */
    bool leaves_work;                /* a departure's attachments may be saved after it */
    struct passage *next;
};

/* A request to join a chat can be committed after the end of the visit that made it. No notice of
 * a change since the login could reach someone who had not arrived. Classifieds are renewed now
 * because no timer runs for them. */
static bool write_arrival(struct db *db, const struct passage *passage, struct error *error)
{
    const lludp_uuid id = passage->account_id;
    struct whereabouts whereabouts;
    if (!visits_find(db, id, &whereabouts, error))
        return false;
    if (!lludp_uuid_equal(whereabouts.session_id, passage->session_id))
        return visits_post_end(db, id, passage->session_id, VISITS_REPLACED, error);
    return chat_sessions_end_visit(db, id, error) && group_notices_catch_up(db, id, error) &&
           messages_begin_visit(db, id, passage->region_id, error) &&
           visits_begin(db, id, passage->region_id, error) && standing_post(db, id, error) &&
           accounts_set_place(db, id, ACCOUNT_LAST_PLACE, &passage->last_place, error) &&
           classifieds_renew(db, error);
}

static bool write_departure(struct db *db, const struct passage *passage, struct error *error)
{
    const lludp_uuid id = passage->account_id;
    struct whereabouts whereabouts;
    if (!visits_find(db, id, &whereabouts, error))
        return false;
    return !lludp_uuid_equal(whereabouts.region_id, passage->region_id) ||
           (accounts_set_place(db, id, ACCOUNT_LAST_PLACE, &passage->last_place, error) &&
            group_notices_mark_seen(db, id, error) &&
            visits_end(db, id, passage->region_id, error) &&
            chat_sessions_end_visit(db, id, error) &&
            (passage->leaves_work || visits_release(db, id, passage->session_id, error)));
}

struct batch {
    const struct passage *first;
    size_t count;
};

static bool write_batch(struct db *db, void *context, struct error *error)
{
    const struct batch *batch = context;
    const struct passage *passage = batch->first;
    /* If the region is lost, its visits have been ended, and those there now are another's. */
    if (!regions_check_epoch(db, passage->hold, error))
        return error->kind == ERROR_REFUSED;
    for (size_t i = 0; passage && i < batch->count; i++, passage = passage->next) {
        if (!passage->write(db, passage, error))
            return false;
    }
    return true;
}

static void take_noted(struct passages *passages)
{
    struct passage **end = &passages->waiting;
    while (*end)
        end = &(*end)->next;
    for (struct passage *next = atomic_exchange(&passages->noted, NULL); next;) {
        struct passage *passage = next;
        next = passage->next;
        passage->next = *end;
        *end = passage;
    }
}

static void finish(struct passages *passages, size_t count)
{
    for (; passages->waiting && count > 0; count--) {
        struct passage *passage = passages->waiting;
        passages->waiting = passage->next;
        free(passage);
        passages->finished_count++;
    }
}

static void log_unnoted(lludp_uuid account_id, const char *cause)
{
    log_error("others may be told wrongly whether %s is online: %s",
              lludp_uuid_format(account_id).text, cause);
}

/* After a refusal each is tried alone, so that one cannot spoil the others. */
static bool commit_all(struct passages *passages, struct db *db, struct error *error)
{
    take_noted(passages);
    for (size_t count = PASSAGES_PER_COMMIT; passages->waiting;) {
        if (db_transaction(db, write_batch, &(struct batch){passages->waiting, count}, error)) {
            finish(passages, count);
        } else if (error->kind == ERROR_FAILED || error->kind == ERROR_BUSY) {
            return false;
        } else if (count == 1) {
            log_unnoted(passages->waiting->account_id, error->text);
            finish(passages, count);
        } else {
            count = 1;
        }
    }
    return true;
}

static void commit(struct db *db, void *passages)
{
    struct error error;
    if (!commit_all(passages, db, &error))
        log_failure(&error, "arrivals and departures wait to be saved");
}

/* Whoever finds the list empty queues the job that takes it. */
static void note(struct region *region, const struct session *session,
                 const struct passage *details)
{
    struct passages *passages = &region->passages;
    const bool has_room = passages->noted_count - passages->finished_count < PASSAGES_MAX;
    struct passage *passage = has_room ? malloc(sizeof *passage) : NULL;
    if (!passage) {
        log_unnoted(session->agent_id, "the server is too busy");
        return;
    }
    *passage = *details;
    passage->account_id = session->agent_id;
    passage->session_id = session->session_id;
    passage->region_id = region->identity.id;
    passage->hold = &region->hold;
    passages->noted_count++;
    struct passage *newest = atomic_load(&passages->noted);
    do
        passage->next = newest;
    while (!atomic_compare_exchange_weak(&passages->noted, &newest, passage));
    if (!newest)
        passages_retry(region);
}

void passages_note_arrival(struct region *region, const struct agent *agent)
{
    const struct account_place place = {region->identity.id, agent->start_position,
                                        agent->start_look_at};
    note(region, &agent->session, &(struct passage){.write = write_arrival, .last_place = place});
}

void passages_note_departure(struct region *region, const struct agent *agent,
                             const struct account_place *last_place)
{
    const struct worn_saves *saves = &region->worn_saves;
    note(region, &agent->session,
         &(struct passage){.write = write_departure,
                           .last_place = *last_place,
                           .leaves_work = saves->move_count > 0 ||
                                          worn_saves_await_wearer(saves, agent->actor.id)});
}

void passages_note_vanishing(struct region *region, lludp_uuid account_id, lludp_uuid session_id,
                             const struct account_place *place)
{
    note(region, &(struct session){.agent_id = account_id, .session_id = session_id},
         &(struct passage){.write = write_departure, .last_place = *place});
}

void passages_retry(struct region *region)
{
    if (!passages_are_saved(&region->passages))
        grid_submit(region->grid, GRID_COMMITS, commit, &region->passages);
}

bool passages_close(struct region *region, struct db *db, struct error *error)
{
    const bool is_saved = commit_all(&region->passages, db, error);
    finish(&region->passages, SIZE_MAX);
    return is_saved || error_prefix(error, "cannot save where avatars were when they left");
}
