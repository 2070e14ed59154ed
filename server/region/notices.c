#include "region/notices.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "grid/chat_sessions.h"
#include "grid/inventory.h"
#include "grid/visits.h"
#include "region/admission.h"
#include "region/agents.h"
#include "region/borders.h"
#include "region/decrees.h"
#include "region/estate_copy.h"
#include "region/hearing.h"
#include "region/outlooks.h"
#include "region/succession.h"

static void refresh_neighbourhood(struct region *region, struct agent *recipient,
                                  const struct notice *notice)
{
    (void)recipient;
    (void)notice;
    neighbourhood_refresh(region);
}

static void take_preferences(struct region *region, struct agent *recipient,
                             const struct notice *notice)
{
    struct agent *agent =
        recipient ? recipient : agents_find_viewer_of(region, notice->recipient_id);
    if (!agent)
        return;
    const float height_m =
        (float)lludp_llsd_as_real(lludp_llsd_get(notice->body, "hover_height_m"));
    agent->rating = (uint8_t)lludp_llsd_as_integer(lludp_llsd_get(notice->body, "rating"));
    if (agent->hover_height_m != height_m) {
        agent->hover_height_m = height_m;
        region->observer.appearance_changed(agent, region->observer.context);
    }
}

/* The kinds that need no viewer. `recipient` is as for the observer, which gets all others. */
static void (*const HANDLERS[NOTICE_KIND_COUNT])(struct region *region, struct agent *recipient,
                                                 const struct notice *notice) = {
    [NOTICE_DIRECTORY] = refresh_neighbourhood,
    [NOTICE_BORDER_NEWS] = borders_take_news,
    [NOTICE_BORDER_CHAT] = hearing_take_line,
    [NOTICE_OUTLOOK] = outlooks_inherit,
    [NOTICE_ADMISSION] = admission_take_question,
    [NOTICE_SESSION_ENDED] = succession_end_session,
    [NOTICE_SUCCESSION] = succession_take_question,
    [NOTICE_HANDOVER] = journeys_take_notice,
    [NOTICE_CONVOY] = convoy_arrivals_take_question,
    [NOTICE_CONVOY_OVER] = convoy_arrivals_take_end,
    [NOTICE_ESTATE] = estate_copy_take_notice,
    [NOTICE_DECREE] = decrees_take,
    [NOTICE_PREFERENCES] = take_preferences,
};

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
    struct agent *recipient = agents_find_by_id(region, mail->recipient_id);
    if (HANDLERS[notice.kind])
        HANDLERS[notice.kind](region, recipient, &notice);
    else if (!forwarding_intercept(region, &notice))
        region->observer.notice_received(recipient, &notice, region->observer.context);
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
    return regions_check_hold(db, &region->hold, error) &&
           visits_end_all(db, region->identity.id, error) &&
           handovers_withdraw_all(db, region->identity.id, error) &&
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

struct answer_letter {
    struct letter letter;
    struct region *region;
    notices_answered *answered;
    void *context;
    enum post_outcome outcome;
    lludp_llsd *answer;
};

static void deliver_answer(struct letter *letter)
{
    struct answer_letter *mail = (struct answer_letter *)letter;
    mail->answered(mail->region, mail->outcome, mail->answer, mail->context);
    lludp_llsd_free(mail->answer);
    free(mail);
}

static void take_answer(enum post_outcome outcome, lludp_llsd *answer, void *context)
{
    struct answer_letter *mail = context;
    mail->outcome = outcome;
    mail->answer = answer;
    mailbox_reply(&mail->region->mailbox, &mail->letter);
}

bool notices_ask(struct region *region, lludp_uuid region_id, const struct post_question *question,
                 notices_answered *answered, void *context)
{
    struct answer_letter *mail = malloc(sizeof *mail);
    if (!mail) {
        lludp_llsd_free(question->body);
        return false;
    }
    *mail = (struct answer_letter){.letter.deliver = deliver_answer,
                                   .region = region,
                                   .answered = answered,
                                   .context = context};
    post_ask(grid_post(region->grid), region_id, question, region, take_answer, mail);
    return true;
}

struct answer {
    enum notice_kind kind;
    lludp_uuid recipient_id;
    lludp_llsd *body;
};

static bool write_answer(struct db *db, void *context, struct error *error)
{
    const struct answer *answer = context;
    const struct notice notice = {answer->kind, answer->recipient_id, answer->body};
    return post_to_recipient(db, &notice, NULL, error);
}

static void commit_answer(struct db *db, void *context)
{
    struct answer *answer = context;
    struct error error;
    if (!db_transaction(db, write_answer, answer, &error))
        log_failure(&error, "an answer to %s was lost",
                    lludp_uuid_format(answer->recipient_id).text);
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

void notices_tell(const struct region *region, lludp_uuid person_id, const char *format, ...)
{
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct agent *agent = agents_find_viewer_of(region, person_id);
    if (agent) {
        region->observer.agent_told(agent, text);
        return;
    }
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "text", lludp_llsd_string(text));
    notices_answer(region, NOTICE_ALERT, person_id, body);
}

void notices_tell_of_item(const struct region *region, const struct inventory_item *item)
{
    struct agent *owner = agents_find_viewer_of(region, item->owner_id);
    if (owner) {
        region->observer.item_received(owner, item);
        return;
    }
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "id", lludp_llsd_uuid(item->id));
    notices_answer(region, NOTICE_INVENTORY, item->owner_id, body);
}
