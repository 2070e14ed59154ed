#include "region/border_walks.h"

#include "base/clock.h"
#include "region/state.h"
#include "world/checks.h"
#include "world/geometry.h"

/* From the nearest that a body comes to a border on one side, to the same on the other. */
static const float GAP_M = 2 * BODY_EDGE_MARGIN_M;
static const float LONGEST_DELAY_MS = 400;

static float step_over(float press_m_per_s)
{
    return press_m_per_s == 0 ? 0 : copysignf(GAP_M, press_m_per_s);
}

/* In a corner it tries the diagonal, and then the side that it presses against harder. */
static const struct neighbour *choose_neighbour(const struct region *region,
                                                const struct body *body, lludp_vec3 *beyond)
{
    const struct edge_press press = body->edge_press;
    const vec3s east = {{step_over(press.east_m_per_s), 0, 0}};
    const vec3s north = {{0, step_over(press.north_m_per_s), 0}};
    const bool prefers_east = fabsf(press.east_m_per_s) >= fabsf(press.north_m_per_s);
    const vec3s steps[] = {glms_vec3_add(east, north), prefers_east ? east : north,
                           prefers_east ? north : east};
    for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++) {
        *beyond = from_glm(glms_vec3_add(to_glm(body->motion.position), steps[i]));
        const struct neighbour *neighbour = neighbourhood_find_at(region, *beyond);
        if (neighbour && neighbour->is_running)
            return neighbour;
    }
    return NULL;
}

/* Until viewers have carried it over the gap. It reached the edge half a step ago, on average. */
static uint32_t delay_ms_of(struct edge_press press)
{
    const float gap_ms = GAP_M / hypotf(press.east_m_per_s, press.north_m_per_s) * 1000;
    return (uint32_t)number_clamp(gap_ms - CROWD_STEP_MS / 2.0F, 0, LONGEST_DELAY_MS);
}

/* A viewer that has not settled here could take the next region's arrival before this one's. */
void border_walks_press(struct region *region, struct agent *agent)
{
    const struct border_refusal *refusal = &agent->border_refusal;
    if (agent->journey || clock_now_ms() < refusal->time_ms + refusal->pause_ms)
        return;
    const struct body *body = &agent->avatar.body;
    lludp_vec3 beyond;
    const struct neighbour *neighbour = choose_neighbour(region, body, &beyond);
    if (!neighbour || !region->observer.viewing_of(agent).has_settled)
        return;
    const lludp_vec3 offset = neighbourhood_offset(region, neighbour);
    const struct itinerary itinerary = {
        .way = TELEPORT_ACROSS_BORDER,
        .place = {neighbour->id, from_glm(glms_vec3_sub(to_glm(beyond), to_glm(offset))),
                  body_facing(body)},
        .delay_ms = delay_ms_of(body->edge_press),
        .offset = offset,
    };
    struct error error;
    journeys_begin(region, agent, &itinerary, &error);
}

bool border_walks_note_refusal(struct agent *agent, lludp_uuid region_id)
{
    struct border_refusal *refusal = &agent->border_refusal;
    const lludp_time_ms now = clock_now_ms();
    const uint32_t doubled_ms = 2 * refusal->pause_ms;
    const bool is_repeated = lludp_uuid_equal(refusal->region_id, region_id) &&
                             now < refusal->time_ms + doubled_ms + BORDER_FIRST_PAUSE_MS;
    const uint32_t pause_ms =
        doubled_ms < BORDER_LONGEST_PAUSE_MS ? doubled_ms : BORDER_LONGEST_PAUSE_MS;
    *refusal =
        (struct border_refusal){region_id, now, is_repeated ? pause_ms : BORDER_FIRST_PAUSE_MS};
    return !is_repeated;
}
