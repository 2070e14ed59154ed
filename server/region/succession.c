/* A question goes round the commit queue, so that it is behind every save that was queued before,
 * until nothing of the earlier session is left. Between rounds it pauses. */
#include "region/succession.h"

#include <stdlib.h>

#include "base/clock.h"
#include "grid/visits.h"
#include "region/admission.h"
#include "region/agents.h"

enum { PAUSE_MS = 20, ANSWER_TRAVEL_MS = 1000 };

struct succession {
    struct letter letter;
    struct region *region;
    struct post_return asker;
    lludp_uuid account_id, session_id;
    lludp_time_ms deadline_ms;
    uint64_t passage_count; /* noted by the time that the session had left */
    bool has_left;
    struct succession *next; /* among those that pause */
};

static void dismiss(struct region *region, lludp_uuid session_id, const char *reason)
{
    admission_forestall(region, session_id);
    struct agent *agent = agents_find(region, session_id);
    if (agent)
        region->observer.agent_dismissed(agent, reason);
}

void succession_end_session(struct region *region, struct agent *recipient,
                            const struct notice *notice)
{
    (void)recipient;
    dismiss(region, lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "session_id")),
            lludp_llsd_as_string(lludp_llsd_get(notice->body, "reason")));
}

struct post_question succession_question(lludp_uuid account_id, lludp_uuid earlier_session_id)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "session_id", lludp_llsd_uuid(earlier_session_id));
    return (struct post_question){NOTICE_SUCCESSION, account_id, body,
                                  SUCCESSION_PATIENCE_MS + ANSWER_TRAVEL_MS};
}

static void answer(struct succession *succession)
{
    post_answer(grid_post(succession->region->grid), &succession->asker, lludp_llsd_map());
    free(succession);
}

static void pass_commits(struct db *db, void *context)
{
    (void)db;
    struct succession *succession = context;
    mailbox_reply(&succession->region->mailbox, &succession->letter);
}

static void begin_round(struct succession *succession)
{
    struct region *region = succession->region;
    if (!succession->has_left) {
        succession->has_left = !agents_find(region, succession->session_id);
        succession->passage_count = region->passages.noted_count;
    }
    if (!grid_submit(region->grid, GRID_COMMITS, pass_commits, succession))
        answer(succession);
}

static void on_pause_over(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    while (region->successions) {
        struct succession *succession = region->successions;
        region->successions = succession->next;
        begin_round(succession);
    }
}

static void end_round(struct letter *letter)
{
    struct succession *succession = (struct succession *)letter;
    struct region *region = succession->region;
    const bool is_saved = succession->has_left &&
                          region->passages.finished_count >= succession->passage_count &&
                          !worn_saves_await_wearer(&region->worn_saves, succession->account_id);
    if (is_saved || clock_now_ms() >= succession->deadline_ms) {
        answer(succession);
        return;
    }
    if (!region->successions)
        uv_timer_start(&region->succession_timer, on_pause_over, PAUSE_MS, 0);
    succession->next = region->successions;
    region->successions = succession;
}

void succession_take_question(struct region *region, struct agent *recipient,
                              const struct notice *question)
{
    (void)recipient;
    struct succession *succession = malloc(sizeof *succession);
    if (!succession)
        return;
    *succession = (struct succession){
        .letter.deliver = end_round,
        .region = region,
        .asker = post_return_of(question),
        .account_id = question->recipient_id,
        .session_id = lludp_llsd_as_uuid(lludp_llsd_get(question->body, "session_id")),
        .deadline_ms = clock_now_ms() + SUCCESSION_PATIENCE_MS,
    };
    dismiss(region, succession->session_id, VISITS_REPLACED);
    begin_round(succession);
}

void succession_close(struct region *region)
{
    while (region->successions) {
        struct succession *succession = region->successions;
        region->successions = succession->next;
        answer(succession);
    }
}
