/* An outlook has a window on each region that is in sight or has lately been.
 *
 * Nothing is opened or closed until the viewer has shown that it knows its avatar to be here:
 * before that, DisableSimulator from the region that it has left would log it out. Some clients
 * never connect to a neighbour, so a viewer is offered only a few until it has connected to one. */
#include "region/outlooks.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "region/admission.h"
#include "region/agents.h"
#include "region/borders.h"
#include "region/briefings.h"
#include "region/notices.h"
#include "world/sightlines.h"

enum {
    TRIAL_WINDOWS = 2,
    /* The first is long enough for a DisableSimulator to arrive before a new EnableSimulator. */
    FIRST_REST_MS = 2000,
    REST_DOUBLINGS = 6,
    IGNORED_REST_MS = 10 * 60 * 1000,
};

static struct window *find_window(const struct outlook *outlook, lludp_uuid region_id)
{
    for (size_t i = 0; outlook && i < outlook->count; i++) {
        if (lludp_uuid_equal(outlook->windows[i].region_id, region_id))
            return &outlook->windows[i];
    }
    return NULL;
}

static unsigned count_windows(const struct outlook *outlook, enum window_state least,
                              enum window_state most)
{
    unsigned count = 0;
    for (size_t i = 0; outlook && i < outlook->count; i++)
        count += outlook->windows[i].state >= least && outlook->windows[i].state <= most;
    return count;
}

/* A new one is shut. NULL without room. */
static struct window *window_on(const struct region *region, struct agent *agent,
                                lludp_uuid region_id)
{
    struct window *window = find_window(agent->outlook, region_id);
    if (window)
        return window;
    if (!agent->outlook)
        agent->outlook = calloc(1, sizeof *agent->outlook);
    struct outlook *outlook = agent->outlook;
    struct window *windows = outlook && outlook->count < OUTLOOK_MAX_WINDOWS
                                 ? array_extend(outlook->windows, outlook->count, sizeof *windows)
                                 : NULL;
    if (!windows)
        return NULL;
    const struct neighbour *neighbour = neighbourhood_find(region, region_id);
    outlook->windows = windows;
    windows[outlook->count] = (struct window){region_id, .epoch = neighbour ? neighbour->epoch : 0};
    return &windows[outlook->count++];
}

static void free_outlook(struct agent *agent)
{
    if (agent->outlook)
        free(agent->outlook->windows);
    free(agent->outlook);
    agent->outlook = NULL;
}

static void set_state(struct window *window, enum window_state state, lludp_time_ms due_ms)
{
    window->state = (uint8_t)state;
    window->due_ms = due_ms;
    window->bytes_per_s = 0;
}

static void note_failure(struct window *window)
{
    set_state(window, WINDOW_SHUT, clock_now_ms() + ((uint32_t)FIRST_REST_MS << window->failures));
    if (window->failures < REST_DOUBLINGS)
        window->failures++;
}

static void close_window(const struct agent *agent, struct window *window,
                         struct border_outbox *outbox)
{
    if (window->state != WINDOW_SHUT)
        border_outbox_add(outbox, window->region_id,
                          &(struct border_news){agent->session.session_id, .kind = BORDER_CLOSE});
    set_state(window, WINDOW_SHUT, clock_now_ms() + FIRST_REST_MS);
}

static float shortfall_m(const struct region *region, const struct neighbour *neighbour,
                         const lludp_viewpoint *viewpoint)
{
    if (!neighbour || !neighbour->is_running)
        return INFINITY;
    return sight_shortfall_m(viewpoint, neighbourhood_offset(region, neighbour),
                             (float)neighbour->size_m);
}

/* False if it is to be forgotten. */
static bool review_window(const struct region *region, const struct agent *agent,
                          struct window *window, const lludp_viewpoint *viewpoint,
                          struct outlook_round *round)
{
    const struct neighbour *neighbour = neighbourhood_find(region, window->region_id);
    if (window->state == WINDOW_ASKED)
        return true;
    if (neighbour && neighbour->epoch != window->epoch)
        return false;
    const bool is_in_sight = shortfall_m(region, neighbour, viewpoint) <= SIGHT_MARGIN_M;
    if (window->state == WINDOW_SHUT)
        return is_in_sight || round->now < window->due_ms;
    if (is_in_sight)
        window->due_ms = 0;
    else if (window->due_ms == 0)
        window->due_ms = round->now + SIGHT_LINGER_MS;
    else if (round->now >= window->due_ms)
        close_window(agent, window, &round->outbox);
    return true;
}

struct asking {
    lludp_uuid session_id, region_id;
};

static bool offer(struct region *region, struct agent *agent, const struct admission *admission)
{
    const struct region_contact contact = {lludp_region_handle(admission->x_m, admission->y_m),
                                           admission->size_m, admission->sim_address,
                                           admission->seed.text};
    return region->observer.neighbour_opened(agent, &contact, region->observer.context);
}

/* A child that nobody wants any more is never connected to, and leaves by itself. */
static void on_answer(struct region *region, enum post_outcome outcome, const lludp_llsd *answer,
                      void *context)
{
    struct asking *asking = context;
    struct agent *agent = agents_find(region, asking->session_id);
    struct window *window = agent ? find_window(agent->outlook, asking->region_id) : NULL;
    free(asking);
    if (!window || window->state != WINDOW_ASKED)
        return;
    const struct admission admission = admission_read(outcome, answer);
    if (!admission.is_granted || !offer(region, agent, &admission)) {
        note_failure(window);
        return;
    }
    set_state(window, WINDOW_OFFERED, 0);
    const struct viewing viewing = region->observer.viewing_of(agent);
    struct border_outbox outbox = {.region = region};
    briefings_send(region, agent, &viewing, &outbox, clock_now_ms());
    border_outbox_send(&outbox);
}

static bool ask(struct region *region, struct agent *agent, lludp_uuid region_id)
{
    struct window *window = window_on(region, agent, region_id);
    struct asking *asking = window ? malloc(sizeof *asking) : NULL;
    if (!asking)
        return false;
    *asking = (struct asking){agent->session.session_id, region_id};
    const struct post_question question = admission_question(&(struct admission_request){
        .purpose = ADMISSION_CHILD,
        .session = agent->session,
        .details = {region->identity.id.bytes, sizeof region->identity.id.bytes},
    });
    if (!notices_ask(region, region_id, &question, on_answer, asking)) {
        free(asking);
        return false;
    }
    set_state(window, WINDOW_ASKED, 0);
    return true;
}

/* NULL if every region in sight is open, or is not to be tried yet. */
static const struct neighbour *nearest_unopened(const struct region *region,
                                                const struct outlook *outlook,
                                                const lludp_viewpoint *viewpoint, lludp_time_ms now)
{
    const struct neighbour *nearest = NULL;
    float least_m = 0;
    for (size_t i = 0; i < region->neighbourhood.count; i++) {
        const struct neighbour *neighbour = &region->neighbourhood.at[i];
        const float short_m = shortfall_m(region, neighbour, viewpoint);
        if (short_m > least_m)
            continue;
        const struct window *window = find_window(outlook, neighbour->id);
        if (!window || (window->state == WINDOW_SHUT && now >= window->due_ms)) {
            nearest = neighbour;
            least_m = short_m;
        }
    }
    return nearest;
}

/* Closes the furthest region, if it is clearly further than that one. */
static bool make_room_for(const struct region *region, struct agent *agent,
                          const struct neighbour *wanted, const lludp_viewpoint *viewpoint,
                          struct border_outbox *outbox)
{
    struct window *furthest = NULL;
    float most_m = shortfall_m(region, wanted, viewpoint) + SIGHT_MARGIN_M;
    for (size_t i = 0; i < agent->outlook->count; i++) {
        struct window *window = &agent->outlook->windows[i];
        const float short_m =
            shortfall_m(region, neighbourhood_find(region, window->region_id), viewpoint);
        if (window_has_child(window) && short_m > most_m) {
            furthest = window;
            most_m = short_m;
        }
    }
    if (furthest)
        close_window(agent, furthest, outbox);
    return furthest;
}

static bool is_on_trial(const struct outlook *outlook)
{
    return outlook && !outlook->has_connected &&
           count_windows(outlook, WINDOW_ASKED, WINDOW_OFFERED) >= TRIAL_WINDOWS;
}

static void open_windows(struct region *region, struct agent *agent,
                         const lludp_viewpoint *viewpoint, struct outlook_round *round)
{
    while (round->questions_left > 0 && !is_on_trial(agent->outlook)) {
        const struct neighbour *wanted =
            nearest_unopened(region, agent->outlook, viewpoint, round->now);
        const bool is_full = agent->outlook && count_windows(agent->outlook, WINDOW_ASKED,
                                                             WINDOW_OPEN) >= SIGHT_MAX_REGIONS;
        if (!wanted ||
            (is_full && !make_room_for(region, agent, wanted, viewpoint, &round->outbox)) ||
            !ask(region, agent, wanted->id))
            return;
        round->questions_left--;
    }
}

void outlooks_review(struct region *region, struct agent *agent, struct outlook_round *round)
{
    const struct viewing viewing = region->observer.viewing_of(agent);
    struct outlook *outlook = agent->outlook;
    if (viewing.has_settled) {
        for (size_t i = outlook ? outlook->count : 0; i-- > 0;) {
            if (!review_window(region, agent, &outlook->windows[i], &viewing.viewpoint, round))
                outlook->windows[i] = outlook->windows[--outlook->count];
        }
        open_windows(region, agent, &viewing.viewpoint, round);
    }
    if (!agent->outlook)
        return;
    briefings_send(region, agent, &viewing, &round->outbox, round->now);
    if (agent->outlook->count == 0)
        free_outlook(agent);
}

void outlooks_take_news(struct agent *agent, lludp_uuid sender_id, const struct border_news *news)
{
    struct window *window = find_window(agent->outlook, sender_id);
    if (!window || !window_has_child(window))
        return;
    if (news->kind == BORDER_WISH) {
        window->state = WINDOW_OPEN;
        window->wish_bytes_per_s = news->bytes_per_s;
        window->failures = 0;
        agent->outlook->has_connected = true;
    } else if (news->kind == BORDER_GONE) {
        note_failure(window);
    } else if (news->kind == BORDER_NEVER_CAME) {
        set_state(window, WINDOW_SHUT, clock_now_ms() + IGNORED_REST_MS);
    }
}

void outlooks_close(const struct region *region, struct agent *agent)
{
    struct border_outbox outbox = {.region = region};
    for (size_t i = 0; agent->outlook && i < agent->outlook->count; i++)
        close_window(agent, &agent->outlook->windows[i], &outbox);
    border_outbox_send(&outbox);
    free_outlook(agent);
}

/* The notice is {session_id, has_connected, regions}. Each child tells the heir for itself how it
 * is doing. */
void outlooks_bequeath(const struct region *region, struct agent *agent, lludp_uuid heir_id)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "session_id", lludp_llsd_uuid(agent->session.session_id));
    lludp_llsd_set(body, "has_connected",
                   lludp_llsd_boolean(agent->outlook && agent->outlook->has_connected));
    lludp_llsd *regions = lludp_llsd_set(body, "regions", lludp_llsd_array());
    lludp_llsd_append(regions, lludp_llsd_uuid(region->identity.id));
    for (size_t i = 0; agent->outlook && i < agent->outlook->count; i++) {
        if (window_has_child(&agent->outlook->windows[i]))
            lludp_llsd_append(regions, lludp_llsd_uuid(agent->outlook->windows[i].region_id));
    }
    post_send(grid_post(region->grid), heir_id,
              &(struct notice){.kind = NOTICE_OUTLOOK, .body = body});
    lludp_llsd_free(body);
    free_outlook(agent);
}

void outlooks_inherit(struct region *region, struct agent *recipient, const struct notice *notice)
{
    (void)recipient;
    struct agent *agent =
        agents_find(region, lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "session_id")));
    if (!agent)
        return;
    const lludp_llsd *regions = lludp_llsd_get(notice->body, "regions");
    for (size_t i = 0; i < lludp_llsd_count(regions); i++) {
        const lludp_uuid id = lludp_llsd_as_uuid(lludp_llsd_at(regions, i));
        struct window *window =
            lludp_uuid_equal(id, region->identity.id) ? NULL : window_on(region, agent, id);
        if (window)
            set_state(window, window_has_child(window) ? window->state : WINDOW_OFFERED, 0);
    }
    if (agent->outlook)
        agent->outlook->has_connected |=
            lludp_llsd_as_boolean(lludp_llsd_get(notice->body, "has_connected"));
    borders_start(region);
}
