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
#include "region/agents.h"
#include "region/borders.h"
#include "region/children.h"
#include "region/notices.h"
#include "world/geometry.h"
#include "world/sightlines.h"

enum {
    TRIAL_WINDOWS = 2,
    RENEWALS_PER_TIMEOUT = 4,
    /* The first is long enough for a DisableSimulator to arrive before a new EnableSimulator. */
    FIRST_REST_MS = 2000,
    REST_DOUBLINGS = 6,
    IGNORED_REST_MS = 10 * 60 * 1000,
    MAX_WINDOWS = 256, /* more than a neighbourhood holds */
};

enum window_state {
    WINDOW_SHUT,
    WINDOW_ASKED,
    WINDOW_OFFERED, /* to the viewer, which is not known to have connected */
    WINDOW_OPEN,
};

struct window {
    lludp_uuid region_id;
    int64_t epoch;
    /* When a shut one may be tried again; when another is closed, or 0 while it is in sight. */
    lludp_time_ms due_ms;
    uint32_t wish_bytes_per_s;
    uint32_t bytes_per_s; /* as its child was last told; 0 if that is owed news */
    uint8_t state;
    uint8_t failures;
};

struct outlook {
    struct window *windows;
    size_t count;
    lludp_viewpoint viewpoint; /* these two as the children were last told */
    struct border_rights rights;
    lludp_time_ms told_ms;
    bool has_connected;
};

static bool has_child(const struct window *window)
{
    return window->state >= WINDOW_OFFERED;
}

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
    struct window *windows = outlook && outlook->count < MAX_WINDOWS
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
    uint32_t wishes[MAX_WINDOWS];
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

static void tell_children(struct region *region, struct agent *agent, const struct viewing *viewing,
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
        if (!has_child(window) || (!is_for_all && news.bytes_per_s == window->bytes_per_s))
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
    tell_children(region, agent, &viewing, &outbox, clock_now_ms());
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
        if (has_child(window) && short_m > most_m) {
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
        const bool is_full =
            count_windows(agent->outlook, WINDOW_ASKED, WINDOW_OPEN) >= SIGHT_MAX_REGIONS;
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
    tell_children(region, agent, &viewing, &round->outbox, round->now);
    if (agent->outlook->count == 0)
        free_outlook(agent);
}

void outlooks_take_news(struct agent *agent, lludp_uuid sender_id, const struct border_news *news)
{
    struct window *window = find_window(agent->outlook, sender_id);
    if (!window || !has_child(window))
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
        if (has_child(&agent->outlook->windows[i]))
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
            set_state(window, has_child(window) ? window->state : WINDOW_OFFERED, 0);
    }
    if (agent->outlook)
        agent->outlook->has_connected |=
            lludp_llsd_as_boolean(lludp_llsd_get(notice->body, "has_connected"));
    borders_start(region);
}
