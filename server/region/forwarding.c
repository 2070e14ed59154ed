#include "region/forwarding.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "grid/chat_notices.h"
#include "region/state.h"

struct held_notice {
    STAILQ_ENTRY(held_notice) among_held;
    enum notice_kind kind;
    char *body; /* binary LLSD */
    size_t size;
};

struct forwarding {
    LIST_ENTRY(forwarding) among_forwardings;
    lludp_uuid account_id;
    const struct agent *agent; /* while its notices are held */
    STAILQ_HEAD(, held_notice) held;
    size_t held_bytes;
    lludp_uuid region_id; /* these two afterwards */
    lludp_time_ms expires_ms;
};

typedef bool concern(const lludp_llsd *body, const struct forwarding *forwarding);

static bool is_never_shared(const lludp_llsd *body, const struct forwarding *forwarding)
{
    (void)body, (void)forwarding;
    return false;
}

static bool is_listener(const lludp_llsd *body, const struct forwarding *forwarding)
{
    return chat_notices_find_listener(body, forwarding->account_id);
}

static bool is_watcher(const lludp_llsd *body, const struct forwarding *forwarding)
{
    const lludp_llsd *watchers = lludp_llsd_get(body, "watchers");
    for (size_t i = 0; i < lludp_llsd_count(watchers); i++) {
        const lludp_uuid id = lludp_llsd_as_uuid(lludp_llsd_at(watchers, i));
        if (lludp_uuid_equal(id, forwarding->account_id))
            return true;
    }
    return false;
}

/* Such a notice names nobody, so after the departure it is taken to be for those who stay. */
static bool is_member(const lludp_llsd *body, const struct forwarding *forwarding)
{
    const lludp_uuid group_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "group_id"));
    return forwarding->agent && actor_membership(&forwarding->agent->actor, group_id);
}

/* The kinds that follow a person, and whom one concerns that has no recipient. */
static concern *const CONCERNS[NOTICE_KIND_COUNT] = {
    [NOTICE_ALERT] = is_never_shared,     [NOTICE_MESSAGE] = is_never_shared,
    [NOTICE_MAIL] = is_never_shared,      [NOTICE_CHAT_LINE] = is_listener,
    [NOTICE_CHAT_ROSTER] = is_listener,   [NOTICE_CHAT_ANSWER] = is_never_shared,
    [NOTICE_INVENTORY] = is_never_shared, [NOTICE_STANDING] = is_never_shared,
    [NOTICE_TRANSFER] = is_never_shared,  [NOTICE_GROUP_NOTICE] = is_member,
    [NOTICE_FRIEND] = is_never_shared,    [NOTICE_PRESENCE] = is_watcher,
};

/* The caller frees the body. False when none is left. */
static bool take_held(struct forwarding *forwarding, enum notice_kind *kind, lludp_llsd **body)
{
    for (struct held_notice *held; (held = STAILQ_FIRST(&forwarding->held));) {
        STAILQ_REMOVE_HEAD(&forwarding->held, among_held);
        const lludp_bytes bytes = {(const uint8_t *)held->body, held->size};
        const bool is_read = lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, bytes, body) == LLUDP_OK;
        *kind = held->kind;
        free(held->body);
        free(held);
        if (is_read)
            return true;
    }
    return false;
}

static void destroy(struct forwarding *forwarding)
{
    enum notice_kind kind;
    for (lludp_llsd *body; take_held(forwarding, &kind, &body);)
        lludp_llsd_free(body);
    LIST_REMOVE(forwarding, among_forwardings);
    free(forwarding);
}

/* That person's, and those that have expired. */
static void forget_addresses(struct region *region, lludp_uuid account_id)
{
    const lludp_time_ms now = clock_now_ms();
    for (struct forwarding *next = LIST_FIRST(&region->forwardings); next;) {
        struct forwarding *forwarding = next;
        next = LIST_NEXT(forwarding, among_forwardings);
        if (!forwarding->agent &&
            (now >= forwarding->expires_ms || lludp_uuid_equal(forwarding->account_id, account_id)))
            destroy(forwarding);
    }
}

bool forwarding_hold(struct region *region, struct agent *agent)
{
    struct forwarding *forwarding = malloc(sizeof *forwarding);
    if (!forwarding)
        return false;
    forget_addresses(region, agent->actor.id);
    *forwarding = (struct forwarding){.account_id = agent->actor.id, .agent = agent};
    STAILQ_INIT(&forwarding->held);
    LIST_INSERT_HEAD(&region->forwardings, forwarding, among_forwardings);
    agent->forwarding = forwarding;
    return true;
}

void forwarding_deliver(struct region *region, struct agent *agent)
{
    struct forwarding *forwarding = agent->forwarding;
    if (!forwarding)
        return;
    agent->forwarding = NULL;
    enum notice_kind kind;
    for (lludp_llsd *body; take_held(forwarding, &kind, &body); lludp_llsd_free(body))
        region->observer.notice_received(agent, &(struct notice){kind, agent->actor.id, body},
                                         region->observer.context);
    destroy(forwarding);
}

static void pass_on(struct region *region, const struct forwarding *forwarding,
                    enum notice_kind kind, const lludp_llsd *body)
{
    post_send(grid_post(region->grid), forwarding->region_id,
              &(struct notice){kind, forwarding->account_id, body});
}

void forwarding_send_on(struct region *region, struct agent *agent, lludp_uuid region_id)
{
    struct forwarding *forwarding = agent->forwarding;
    if (!forwarding)
        return;
    agent->forwarding = NULL;
    forwarding->agent = NULL;
    forwarding->region_id = region_id;
    forwarding->expires_ms = clock_now_ms() + FORWARDING_MS;
    enum notice_kind kind;
    for (lludp_llsd *body; take_held(forwarding, &kind, &body); lludp_llsd_free(body))
        pass_on(region, forwarding, kind, body);
}

void forwarding_discard(struct agent *agent)
{
    if (agent->forwarding)
        destroy(agent->forwarding);
    agent->forwarding = NULL;
}

static void keep(struct forwarding *forwarding, const struct notice *notice)
{
    struct held_notice *held =
        forwarding->held_bytes < FORWARDING_MAX_BYTES ? malloc(sizeof *held) : NULL;
    if (!held || lludp_llsd_format(LLUDP_LLSD_AS_BINARY, notice->body, &held->body, &held->size) !=
                     LLUDP_OK) {
        log_warning("%s has missed a notice between two regions", forwarding->agent->name);
        free(held);
        return;
    }
    held->kind = notice->kind;
    forwarding->held_bytes += sizeof *held + held->size;
    STAILQ_INSERT_TAIL(&forwarding->held, held, among_held);
}

bool forwarding_intercept(struct region *region, const struct notice *notice)
{
    concern *concerns = CONCERNS[notice->kind];
    if (!concerns || LIST_EMPTY(&region->forwardings))
        return false;
    const bool is_shared = lludp_uuid_is_null(notice->recipient_id);
    forget_addresses(region, (lludp_uuid){{0}});
    struct forwarding *forwarding;
    LIST_FOREACH(forwarding, &region->forwardings, among_forwardings)
    {
        if (is_shared ? !concerns(notice->body, forwarding)
                      : !lludp_uuid_equal(notice->recipient_id, forwarding->account_id))
            continue;
        if (forwarding->agent)
            keep(forwarding, notice);
        else
            pass_on(region, forwarding, notice->kind, notice->body);
        if (!is_shared)
            return true;
    }
    return false;
}

bool forwarding_lets_through(const struct notice *notice, const struct agent *agent)
{
    return agent->has_arrived && !agent->forwarding &&
           (lludp_uuid_is_null(notice->recipient_id) ||
            lludp_uuid_equal(notice->recipient_id, agent->actor.id));
}

void forwarding_close(struct region *region)
{
    for (struct forwarding *next = LIST_FIRST(&region->forwardings); next;) {
        struct forwarding *forwarding = next;
        next = LIST_NEXT(forwarding, among_forwardings);
        destroy(forwarding);
    }
}
