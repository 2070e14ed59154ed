/* All children are told when the viewpoint or the rights have changed, and now and then to keep
 * them alive. One alone is told when its share has. */
#include "region/briefings.h"

#include "region/children.h"
#include "world/geometry.h"
#include "world/sightlines.h"

enum { RENEWALS_PER_TIMEOUT = 4 };

/* A child that has not connected gets the least, which is not taken from anyone. */
static uint32_t share_of(const struct window *window, uint32_t greatest_share)
{
    if (window->state != WINDOW_OPEN)
        return SIGHT_WISH_LEAST;
    return window->wish_bytes_per_s < greatest_share ? window->wish_bytes_per_s : greatest_share;
}

/* Sets the root agent's bandwidth, and returns the greatest share of a child. */
static uint32_t share_out(struct region *region, struct agent *agent, uint32_t total_bytes_per_s)
{
    const struct outlook *outlook = agent->outlook;
    uint32_t wishes[OUTLOOK_MAX_WINDOWS];
    for (size_t i = 0; i < outlook->count; i++) {
        const struct window *window = &outlook->windows[i];
        wishes[i] = window->state == WINDOW_OPEN ? window->wish_bytes_per_s : 0;
    }
    const uint32_t greatest_share = sight_greatest_share(total_bytes_per_s, wishes, outlook->count);
    uint32_t given = 0;
    for (size_t i = 0; i < outlook->count; i++)
        given += wishes[i] ? share_of(&outlook->windows[i], greatest_share) : 0;
    region->observer.viewing_set(agent, NULL, given ? total_bytes_per_s - given : 0);
    return greatest_share;
}

/* Notes it as told, if so. */
static bool is_news_due(const struct region *region, struct outlook *outlook,
                        const struct border_news *news, lludp_time_ms now)
{
    const struct border_rights *rights = &news->rights, *told = &outlook->rights;
    if (!sight_has_changed(&outlook->viewpoint, &news->viewpoint) &&
        rights->standing_digest == told->standing_digest && rights->god_level == told->god_level &&
        now - outlook->told_ms < region->silence_timeout_ms / RENEWALS_PER_TIMEOUT)
        return false;
    outlook->viewpoint = news->viewpoint;
    outlook->rights = *rights;
    outlook->told_ms = now;
    return true;
}

static lludp_vec3 seen_from(lludp_vec3 point, lludp_vec3 corner)
{
    return from_glm(glms_vec3_sub(to_glm(point), to_glm(corner)));
}

void briefings_send(struct region *region, struct agent *agent, const struct viewing *viewing,
                    struct border_outbox *outbox, lludp_time_ms now)
{
    struct outlook *outlook = agent->outlook;
    struct border_news news = {
        agent->session.session_id, .kind = BORDER_VIEWING, .viewpoint = viewing->viewpoint,
        .lasts_ms = region->silence_timeout_ms, .rights = children_rights_of(agent)};
    const bool is_for_all = is_news_due(region, outlook, &news, now);
    const uint32_t greatest_share = share_out(region, agent, viewing->requested_bytes_per_s);
    for (size_t i = 0; i < outlook->count; i++) {
        struct window *window = &outlook->windows[i];
        news.bytes_per_s = share_of(window, greatest_share);
        if (!window_has_child(window) || (!is_for_all && news.bytes_per_s == window->bytes_per_s))
            continue;
        const struct neighbour *neighbour = neighbourhood_find(region, window->region_id);
        if (!neighbour)
            continue;
        const lludp_vec3 corner = neighbourhood_offset(region, neighbour);
        news.viewpoint.avatar = seen_from(viewing->viewpoint.avatar, corner);
        news.viewpoint.camera = seen_from(viewing->viewpoint.camera, corner);
        border_outbox_add(outbox, window->region_id, &news);
        window->bytes_per_s = news.bytes_per_s;
    }
}
