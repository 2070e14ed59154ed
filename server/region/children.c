/* Notices for a person go only to their avatar. So its region passes on a digest of their standing,
 * and a child whose own differs reads it again. */
#include "region/children.h"

#include <lludp/bytes.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/clock.h"
#include "region/borders.h"
#include "region/entry.h"
#include "region/runner.h"
#include "world/sightlines.h"

enum { WISH_LASTS_MS = 2000, MS_PER_S = 1000 };

static lludp_uuid asker_of(const struct admission_request *request)
{
    lludp_reader reader = lludp_reader_of(request->details);
    return lludp_read_uuid(&reader);
}

static bool check(const struct region *region, struct agent *agent,
                  const struct admission_request *request, struct error *refusal)
{
    const char *reason = entry_reason_to_hide(region, agent);
    if (!reason && region->child_count >= region_child_capacity(region))
        reason = "Too many people are looking into the region.";
    if (reason)
        return error_set_kind(refusal, ERROR_REFUSED, "%s", reason);
    return children_prepare(region, agent, asker_of(request)) || error_no_memory(refusal);
}

static void follow(struct child *child, lludp_uuid root_region_id, uint32_t lasts_ms)
{
    if (!lludp_uuid_equal(child->root_region_id, root_region_id))
        child->wish_bytes_per_s = 0;
    child->root_region_id = root_region_id;
    child->expires_ms = clock_now_ms() + lasts_ms;
}

static void accept_child(struct region *region, struct agent *agent,
                         const struct admission_request *request, bool was_there)
{
    if (!was_there || !agent->child)
        return;
    follow(agent->child, asker_of(request), region->silence_timeout_ms);
    agent->child->wish_bytes_per_s = 0;
}

const struct admission_rules CHILD_RULES = {check, accept_child};

bool children_prepare(const struct region *region, struct agent *agent, lludp_uuid root_region_id)
{
    agent->child = calloc(1, sizeof *agent->child);
    if (!agent->child)
        return false;
    follow(agent->child, root_region_id, region->silence_timeout_ms);
    return true;
}

void children_release(struct agent *agent)
{
    free(agent->child);
    agent->child = NULL;
}

void children_hold(struct agent *agent, lludp_time_ms until_ms)
{
    agent->child->held_until_ms = until_ms;
}

static uLong digest_of(lludp_uuid id, uLong start)
{
    return crc32(start, id.bytes, sizeof id.bytes);
}

/* A sum, so that the order of the lists does not matter. */
static uint32_t digest_standing(const struct actor *actor)
{
    uLong sum = digest_of(actor->active_group_id, 1);
    for (size_t i = 0; i < actor->group_count; i++) {
        uint8_t powers[sizeof actor->groups[i].powers];
        lludp_writer writer = lludp_writer_of(powers, sizeof powers);
        lludp_write_u64(&writer, actor->groups[i].powers);
        sum += digest_of(actor->groups[i].group_id, crc32(0, powers, sizeof powers));
    }
    for (size_t i = 0; i < actor->trusting_friend_count; i++)
        sum += digest_of(actor->trusting_friends[i], 0);
    return (uint32_t)sum;
}

struct border_rights children_rights_of(const struct agent *agent)
{
    return (struct border_rights){digest_standing(&agent->actor), agent->actor.god_level};
}

static void take_rights(struct region *region, struct agent *agent, struct border_rights rights)
{
    const struct region_observer *observer = &region->observer;
    if (rights.standing_digest != agent->child->standing_digest &&
        rights.standing_digest != digest_standing(&agent->actor))
        observer->standing_outdated(agent, observer->context);
    agent->child->standing_digest = rights.standing_digest;

    const struct actor before = agent->actor;
    agent->actor.god_level = rights.god_level ? agent->account_god_level : 0;
    if (agent->actor.god_level != before.god_level)
        observer->standing_changed(agent, &before, observer->context);
}

static void close_unless_held(struct region *region, struct agent *agent, lludp_time_ms now)
{
    if (now >= agent->child->held_until_ms)
        region->observer.agent_dismissed(agent, "");
}

void children_take_news(struct region *region, struct agent *agent, lludp_uuid sender_id,
                        const struct border_news *news)
{
    struct child *child = agent->child;
    if (news->kind == BORDER_CLOSE) {
        child->expires_ms = 0;
        close_unless_held(region, agent, clock_now_ms());
    } else if (news->kind == BORDER_VIEWING) {
        follow(child, sender_id, news->lasts_ms);
        child->position = news->viewpoint.avatar;
        child->is_placed = true;
        child->bytes_per_s = news->bytes_per_s;
        region->observer.viewing_set(agent, &news->viewpoint, news->bytes_per_s);
        take_rights(region, agent, news->rights);
    }
}

void children_review(struct region *region, struct agent *agent, struct border_outbox *outbox,
                     lludp_time_ms now)
{
    struct child *child = agent->child;
    if (now >= child->expires_ms)
        close_unless_held(region, agent, now);
    const struct viewing viewing = region->observer.viewing_of(agent);
    if (!viewing.is_connected)
        return;
    const uint64_t used_bytes_per_s =
        (viewing.bytes_sent - child->bytes_sent) * MS_PER_S / BORDERS_ROUND_MS;
    const uint32_t wish =
        child->bytes_sent ? sight_wish(used_bytes_per_s, child->bytes_per_s) : SIGHT_WISH_ALL;
    child->bytes_sent = viewing.bytes_sent;
    if (wish < child->wish_bytes_per_s && now - child->wished_ms < WISH_LASTS_MS)
        return;
    if (wish != child->wish_bytes_per_s)
        border_outbox_add(outbox, child->root_region_id,
                          &(struct border_news){agent->session.session_id, .kind = BORDER_WISH,
                                                .bytes_per_s = wish});
    child->wish_bytes_per_s = wish;
    child->wished_ms = now;
}

void children_say_goodbye(const struct region *region, const struct agent *agent)
{
    const bool has_come = region->observer.viewing_of(agent).is_connected;
    struct border_outbox outbox = {.region = region};
    border_outbox_add(&outbox, agent->child->root_region_id,
                      &(struct border_news){agent->session.session_id,
                                            .kind = has_come ? BORDER_GONE : BORDER_NEVER_CAME});
    border_outbox_send(&outbox);
}
