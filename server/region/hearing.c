/* A line is passed to each neighbour within its range, and every region tells only its own avatars.
 * So a listener needs no child, and is judged by where its avatar is now.
 *
 * One who is changing regions has an avatar in both for a moment. The notice therefore names those
 * on their way out who have heard the line already. */
#include "region/hearing.h"

#include "base/text.h"
#include "world/land_rights.h"
#include "world/sightlines.h"

static bool is_within(const struct agent *listener, const struct chat_line *line)
{
    return listener->has_arrived && chat_reaches(line, listener->avatar.body.motion.position);
}

static bool carries_to(const struct region *region, const struct neighbour *neighbour,
                       const struct chat_line *line)
{
    return neighbour->is_running &&
           sight_distance_to_square_m(line->origin, neighbourhood_offset(region, neighbour),
                                      (float)neighbour->size_m) <= line->range_m;
}

static lludp_llsd *notice_of(const struct region *region, const struct agent *speaker,
                             const struct chat_line *line)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "speaker_id", lludp_llsd_uuid(speaker->actor.id));
    lludp_llsd_set(body, "name", lludp_llsd_string(speaker->name));
    lludp_llsd_set(body, "type", lludp_llsd_integer((int32_t)line->type));
    lludp_llsd_set(body, "text", lludp_llsd_string(line->text));
    lludp_llsd_set(body, "range", lludp_llsd_real(line->range_m));
    lludp_llsd_set(body, "x", lludp_llsd_real((double)region->identity.x_m + line->origin.x));
    lludp_llsd_set(body, "y", lludp_llsd_real((double)region->identity.y_m + line->origin.y));
    lludp_llsd_set(body, "z", lludp_llsd_real(line->origin.z));
    lludp_llsd *heard = lludp_llsd_set(body, "heard", lludp_llsd_array());
    const struct agent *listener;
    TAILQ_FOREACH(listener, &region->agents, among_agents)
    {
        if (listener->journey && is_within(listener, line))
            lludp_llsd_append(heard, lludp_llsd_uuid(listener->actor.id));
    }
    return body;
}

static void pass_on(const struct region *region, const struct agent *speaker,
                    const struct chat_line *line)
{
    lludp_llsd *body = NULL;
    for (size_t i = 0; i < region->neighbourhood.count; i++) {
        const struct neighbour *neighbour = &region->neighbourhood.at[i];
        if (!carries_to(region, neighbour, line))
            continue;
        if (!body)
            body = notice_of(region, speaker, line);
        post_send(grid_post(region->grid), neighbour->id,
                  &(struct notice){.kind = NOTICE_BORDER_CHAT, .body = body});
    }
    lludp_llsd_free(body);
}

void hearing_spread(struct region *region, const struct agent *speaker,
                    const struct chat_line *line)
{
    struct agent *listener;
    TAILQ_FOREACH(listener, &region->agents, among_agents)
    {
        if (is_within(listener, line) &&
            land_carries_chat(speaker->avatar.parcel, listener->avatar.parcel))
            region->observer.chat_heard(listener, speaker->actor.id, speaker->name, line);
    }
    if (land_carries_chat(speaker->avatar.parcel, NULL))
        pass_on(region, speaker, line);
}

static bool is_listed(const lludp_llsd *ids, lludp_uuid id)
{
    for (size_t i = 0; i < lludp_llsd_count(ids); i++) {
        if (lludp_uuid_equal(lludp_llsd_as_uuid(lludp_llsd_at(ids, i)), id))
            return true;
    }
    return false;
}

static double real_of(const lludp_llsd *body, const char *key)
{
    return lludp_llsd_as_real(lludp_llsd_get(body, key));
}

void hearing_take_line(struct region *region, struct agent *recipient, const struct notice *notice)
{
    (void)recipient;
    const lludp_llsd *body = notice->body;
    struct chat_line line = {
        .type = (enum chat_type)lludp_llsd_as_integer(lludp_llsd_get(body, "type")),
        .origin = {(float)(real_of(body, "x") - region->identity.x_m),
                   (float)(real_of(body, "y") - region->identity.y_m), (float)real_of(body, "z")},
        .range_m = (float)real_of(body, "range"),
    };
    text_copy(line.text, sizeof line.text, lludp_llsd_as_string(lludp_llsd_get(body, "text")));
    const lludp_uuid speaker_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "speaker_id"));
    const char *name = lludp_llsd_as_string(lludp_llsd_get(body, "name"));
    const lludp_llsd *heard = lludp_llsd_get(body, "heard");
    struct agent *listener;
    TAILQ_FOREACH(listener, &region->agents, among_agents)
    {
        if (is_within(listener, &line) && land_carries_chat(listener->avatar.parcel, NULL) &&
            !is_listed(heard, listener->actor.id))
            region->observer.chat_heard(listener, speaker_id, name, &line);
    }
}
