#include "region/notices.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/log.h"
#include "grid/chat_sessions.h"
#include "grid/classifieds.h"
#include "grid/group_notices.h"
#include "grid/messages.h"
#include "grid/visits.h"
#include "region/agents.h"

struct notice_letter {
    struct letter letter;
    struct region *region;
    enum notice_kind kind;
    lludp_uuid recipient_id;
    lludp_llsd *body;
};

static void deliver(struct letter *letter)
{
    struct notice_letter *mail = (struct notice_letter *)letter;
    struct region *region = mail->region;
    const struct notice notice = {mail->kind, mail->recipient_id, mail->body};
    if (mail->kind == NOTICE_DIRECTORY)
        neighbourhood_refresh(region);
    else
        region->observer.notice_received(agents_find_by_id(region, mail->recipient_id), &notice,
                                         region->observer.context);
    lludp_llsd_free(mail->body);
    free(mail);
}

static bool take(enum notice_kind kind, lludp_uuid recipient_id, lludp_bytes body, void *context)
{
    struct region *region = context;
    struct notice_letter *mail = malloc(sizeof *mail);
    if (!mail)
        return false;
    *mail = (struct notice_letter){{.deliver = deliver}, region, kind, recipient_id, NULL};
    if (lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, body, &mail->body) == LLUDP_OK &&
        mailbox_post(&region->mailbox, &mail->letter))
        return true;
    lludp_llsd_free(mail->body);
    free(mail);
    return false;
}

static bool end_earlier_visits(struct db *db, void *context, struct error *error)
{
    const struct region *region = context;
    return visits_end_all(db, region->identity.id, error) &&
           chat_sessions_end_all_visits(db, error);
}

bool notices_open(struct region *region, struct error *error)
{
    if (!db_transaction(grid_db(region->grid), end_earlier_visits, region, error))
        return false;
    region->post_box = (struct post_box){region->identity.id, take, region, NULL};
    post_add_box(grid_post(region->grid), &region->post_box);
    return true;
}

void notices_close(struct region *region)
{
    post_remove_box(grid_post(region->grid), &region->post_box);
}

struct passage {
    lludp_uuid account_id, region_id;
    bool is_arrival;
    struct passage *next;
};

/* Those who come or go while a commit waits its turn share it, so a crowd costs a few. */
enum { PASSAGES_PER_COMMIT = 64 };

struct passage_batch {
    const struct passage *first;
    size_t count;
};

static bool write_passage(struct db *db, const struct passage *passage, struct error *error)
{
    if (!passage->is_arrival)
        return group_notices_mark_seen(db, passage->account_id, error) &&
               visits_end(db, passage->account_id, passage->region_id, error) &&
               chat_sessions_end_visit(db, passage->account_id, error);
    /* A request to join a chat can be committed after the end of the visit that made it.
     * No notice of a change since the login could reach someone who had not arrived. Classifieds
     * are renewed now because no timer runs for them. */
    return chat_sessions_end_visit(db, passage->account_id, error) &&
           group_notices_catch_up(db, passage->account_id, error) &&
           messages_begin_visit(db, passage->account_id, passage->region_id, error) &&
           visits_begin(db, passage->account_id, passage->region_id, error) &&
           standing_post(db, passage->account_id, error) && classifieds_renew(db, error);
}

static void log_unnoted(lludp_uuid account_id, const char *cause)
{
    log_error("others may be told wrongly whether %s is online: %s",
              lludp_uuid_format(account_id).text, cause);
}

static bool write_batch(struct db *db, void *context, struct error *error)
{
    const struct passage_batch *batch = context;
    const struct passage *passage = batch->first;
    for (size_t i = 0; passage && i < batch->count; i++, passage = passage->next) {
        if (!write_passage(db, passage, error))
            return false;
    }
    return true;
}

/* The oldest first. */
static struct passage *take_passages(struct region *region)
{
    struct passage *first = NULL;
    for (struct passage *passage = atomic_exchange(&region->passages, NULL), *next; passage;
         passage = next) {
        next = passage->next;
        passage->next = first;
        first = passage;
    }
    return first;
}

/* After a failure each is tried alone, so that one cannot spoil the others. */
static void commit_passages(struct db *db, void *region)
{
    struct passage *passage = take_passages(region);
    while (passage) {
        struct error error;
        const bool is_written = db_transaction(
            db, write_batch, &(struct passage_batch){passage, PASSAGES_PER_COMMIT}, &error);
        for (size_t i = 0; passage && i < PASSAGES_PER_COMMIT; i++) {
            if (!is_written &&
                !db_transaction(db, write_batch, &(struct passage_batch){passage, 1}, &error))
                log_unnoted(passage->account_id, error.text);
            struct passage *next = passage->next;
            free(passage);
            passage = next;
        }
    }
}

/* Whoever finds the list empty queues the job that takes it. So a passage is committed before
 * anything that its viewer asks for later. */
static void note(struct region *region, const struct agent *agent, bool is_arrival)
{
    struct passage *passage = malloc(sizeof *passage);
    if (passage) {
        struct passage *newest = atomic_load(&region->passages);
        do
            *passage = (struct passage){agent->actor.id, region->identity.id, is_arrival, newest};
        while (!atomic_compare_exchange_weak(&region->passages, &newest, passage));
        if (newest || grid_submit(region->grid, GRID_COMMITS, commit_passages, region))
            return;
        free(take_passages(region));
    }
    log_unnoted(agent->actor.id, "the server is too busy");
}

void notices_note_arrival(struct region *region, const struct agent *agent)
{
    note(region, agent, true);
}

void notices_note_departure(struct region *region, const struct agent *agent)
{
    note(region, agent, false);
}

struct answer {
    enum notice_kind kind;
    lludp_uuid recipient_id;
    lludp_llsd *body;
};

static bool post_answer(struct db *db, void *context, struct error *error)
{
    const struct answer *answer = context;
    const struct notice notice = {answer->kind, answer->recipient_id, answer->body};
    return post_to_recipient(db, &notice, NULL, error);
}

static void commit_answer(struct db *db, void *context)
{
    struct answer *answer = context;
    struct error error;
    if (!db_transaction(db, post_answer, answer, &error))
        log_warning("an answer to %s was lost: %s", lludp_uuid_format(answer->recipient_id).text,
                    error.text);
    lludp_llsd_free(answer->body);
    free(answer);
}

void notices_answer(const struct region *region, enum notice_kind kind, lludp_uuid recipient_id,
                    lludp_llsd *body)
{
    struct answer *answer = malloc(sizeof *answer);
    if (answer) {
        *answer = (struct answer){kind, recipient_id, body};
        if (grid_submit(region->grid, GRID_COMMITS, commit_answer, answer))
            return;
    }
    lludp_llsd_free(body);
    free(answer);
}
