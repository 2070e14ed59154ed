#include "region/notices.h"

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
};

static bool write_passage(struct db *db, void *context, struct error *error)
{
    const struct passage *passage = context;
    if (!passage->is_arrival)
        return group_notices_mark_seen(db, passage->account_id, error) &&
               visits_end(db, passage->account_id, passage->region_id, error) &&
               chat_sessions_end_visit(db, passage->account_id, error);
    /* No notice of a change since the login could reach someone who had not arrived. Classifieds
     * are renewed now because no timer runs for them. */
    return messages_begin_visit(db, passage->account_id, passage->region_id, error) &&
           group_notices_catch_up(db, passage->account_id, error) &&
           visits_begin(db, passage->account_id, passage->region_id, error) &&
           standing_post(db, passage->account_id, error) && classifieds_renew(db, error);
}

static void log_unnoted(lludp_uuid account_id, const char *cause)
{
    log_error("others may be told wrongly whether %s is online: %s",
              lludp_uuid_format(account_id).text, cause);
}

static void commit_passage(struct db *db, void *context)
{
    struct passage *passage = context;
    struct error error;
    if (!db_transaction(db, write_passage, passage, &error))
        log_unnoted(passage->account_id, error.text);
    free(passage);
}

static void note(const struct region *region, const struct agent *agent, bool is_arrival)
{
    struct passage *passage = malloc(sizeof *passage);
    if (passage) {
        *passage = (struct passage){agent->actor.id, region->identity.id, is_arrival};
        if (grid_submit(region->grid, GRID_COMMITS, commit_passage, passage))
            return;
    }
    free(passage);
    log_unnoted(agent->actor.id, "the server is too busy");
}

void notices_note_arrival(const struct region *region, const struct agent *agent)
{
    note(region, agent, true);
}

void notices_note_departure(const struct region *region, const struct agent *agent)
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
