/* People on the map. Only their own region knows where they stand, so a question goes there by the
 * post, and its answer comes back the same way:
 *
 *   NOTICE_MAP_DOTS_WANTED  {asker_id, flags}    to a region
 *   NOTICE_MAP_DOTS         {flags, dots}        to the asker; each dot is x, y and a count, as u32
 *   NOTICE_MAP_SOUGHT       {asker_id}           to someone whom the asker may find
 *   NOTICE_MAP_FOUND        {prey_id, x, y}      to the asker
 *
 * Places are metres on the grid. */
#include <stdlib.h>

#include <lludp/bytes.h>

#include "base/random.h"
#include "grid/friends.h"
#include "region/atlas.h"
#include "region/notices.h"
#include "viewer/alerts.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

enum {
    SQUARES_ALONG = 32, /* of a region; the people in one square share a dot */
    MAX_DOTS = SQUARES_ALONG * SQUARES_ALONG,
    DOT_BYTES = 12,
};

static lludp_uuid id_at(const struct notice *notice, const char *key)
{
    return lludp_llsd_as_uuid(lludp_llsd_get(notice->body, key));
}

/* A viewer drops the region's older dots at the first with a new name, and keeps none whose count
 * is 0. */
static void send_dots(lludp_client *client, uint32_t flags, lludp_map_item_reply_data *dots,
                      size_t count)
{
    const lludp_uuid_text name = lludp_uuid_format(random_uuid());
    for (size_t i = 0; i < count; i++)
        dots[i].name = name.text;
    const lludp_map_item_reply reply = {.agent_id = lludp_client_agent_id(client),
                                        .flags = flags,
                                        .item_type = MARKER_PEOPLE,
                                        .data = dots,
                                        .data_count = count};
    lludp_send_map_item_reply(client, &reply);
}

struct census {
    struct commit commit;
    lludp_uuid asker_id;
    uint32_t flags, grid_x, grid_y;
    bool is_empty; /* there is a region, and nobody in it */
};

static bool post_census(struct db *db, void *context, struct error *error)
{
    struct census *census = context;
    const struct cell_range cell = {census->grid_x, census->grid_y, census->grid_x, census->grid_y};
    struct atlas_entries entries = {0};
    bool succeeded = atlas_list_within(db, cell, &entries, error);
    census->is_empty = entries.count > 0 && entries.at->agent_count == 0;
    if (succeeded && entries.count > 0 && !census->is_empty) {
        lludp_llsd *body = lludp_llsd_map();
        lludp_llsd_set(body, "asker_id", lludp_llsd_uuid(census->asker_id));
        lludp_llsd_set(body, "flags", lludp_llsd_integer((int32_t)census->flags));
        const struct notice notice = {.kind = NOTICE_MAP_DOTS_WANTED, .body = body};
        succeeded = post_to_region(db, entries.at->id, &notice, error);
        lludp_llsd_free(body);
    }
    free(entries.at);
    return succeeded;
}

static void finish_census(lludp_client *client, struct commit *commit)
{
    const struct census *census = (struct census *)commit;
    lludp_map_item_reply_data nobody = {.x = census->grid_x * REGIONS_CELL_M,
                                        .y = census->grid_y * REGIONS_CELL_M};
    if (client && commit->succeeded && census->is_empty)
        send_dots(client, census->flags, &nobody, 1);
    free(commit);
}

void map_people_ask_for_dots(struct region *region, lludp_client *client, uint64_t handle,
                             uint32_t flags)
{
    struct census *census = malloc(sizeof *census);
    if (!census)
        return;
    *census = (struct census){.commit = {.write = post_census, .finish = finish_census},
                              .asker_id = agent_of(client)->actor.id,
                              .flags = flags,
                              .grid_x = (uint32_t)(handle >> 32) / REGIONS_CELL_M,
                              .grid_y = (uint32_t)(handle & UINT32_MAX) / REGIONS_CELL_M};
    commit_start(region, client, &census->commit);
}

struct square {
    uint32_t count, x_sum_m, y_sum_m;
};

static uint32_t within(const struct region *region, float at_m)
{
    return (uint32_t)fminf(fmaxf(at_m, 0), (float)region->record.size_m - 1);
}

/* The asker is left out: a viewer draws and counts its own user. */
static void write_dots(const struct region *region, lludp_uuid asker_id, lludp_writer *dots)
{
    struct square squares[MAX_DOTS] = {0};
    const uint32_t square_m = region->record.size_m / SQUARES_ALONG;
    const struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (!agent->has_arrived || lludp_uuid_equal(agent->actor.id, asker_id))
            continue;
        const uint32_t x_m = within(region, agent->avatar.body.motion.position.x);
        const uint32_t y_m = within(region, agent->avatar.body.motion.position.y);
        struct square *square = &squares[y_m / square_m * SQUARES_ALONG + x_m / square_m];
        *square = (struct square){square->count + 1, square->x_sum_m + x_m, square->y_sum_m + y_m};
    }
    for (size_t i = 0; i < MAX_DOTS; i++) {
        if (squares[i].count == 0)
            continue;
        lludp_write_u32(dots, region->identity.x_m + squares[i].x_sum_m / squares[i].count);
        lludp_write_u32(dots, region->identity.y_m + squares[i].y_sum_m / squares[i].count);
        lludp_write_u32(dots, squares[i].count);
    }
    if (dots->size == 0) {
        lludp_write_u32(dots, region->identity.x_m);
        lludp_write_u32(dots, region->identity.y_m);
        lludp_write_u32(dots, 0);
    }
}

void map_people_give_dots(struct frontend *frontend, struct agent *recipient,
                          const struct notice *notice)
{
    (void)recipient;
    uint8_t room[MAX_DOTS * DOT_BYTES];
    lludp_writer dots = lludp_writer_of(room, sizeof room);
    write_dots(frontend->region, id_at(notice, "asker_id"), &dots);
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(
        body, "flags",
        lludp_llsd_integer(lludp_llsd_as_integer(lludp_llsd_get(notice->body, "flags"))));
    lludp_llsd_set(body, "dots", lludp_llsd_binary((lludp_bytes){room, dots.size}));
    notices_answer(frontend->region, NOTICE_MAP_DOTS, id_at(notice, "asker_id"), body);
}

void map_people_show_dots(struct frontend *frontend, struct agent *recipient,
                          const struct notice *notice)
{
    (void)frontend;
    const lludp_bytes packed = lludp_llsd_as_binary(lludp_llsd_get(notice->body, "dots"));
    const size_t count = packed.size / DOT_BYTES;
    lludp_map_item_reply_data *dots = recipient && count > 0 ? calloc(count, sizeof *dots) : NULL;
    if (!dots)
        return;
    lludp_reader reader = lludp_reader_of(packed);
    for (size_t i = 0; i < count; i++) {
        dots[i].x = lludp_read_u32(&reader);
        dots[i].y = lludp_read_u32(&reader);
        dots[i].extra = (int32_t)lludp_read_u32(&reader);
    }
    send_dots(client_of(recipient),
              (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(notice->body, "flags")), dots, count);
    free(dots);
}

struct pursuit {
    lludp_uuid hunter_id, prey_id;
    bool is_allowed; /* from the start for a god */
};

static struct pursuit pursuit_of(const struct agent *hunter, lludp_uuid prey_id)
{
    return (struct pursuit){hunter->actor.id, prey_id, hunter->actor.god_level > 0};
}

static bool judge(struct db *db, struct pursuit *pursuit, struct error *error)
{
    struct sight sight = {.finds_on_map = true};
    const bool is_judged =
        pursuit->is_allowed ||
        friends_find_sight(db, pursuit->hunter_id, pursuit->prey_id, &sight, error);
    pursuit->is_allowed = is_judged && sight.finds_on_map;
    return is_judged;
}

struct finding {
    struct commit commit;
    struct pursuit pursuit;
};

static bool post_finding(struct db *db, void *context, struct error *error)
{
    struct pursuit pursuit = ((const struct finding *)context)->pursuit;
    if (!judge(db, &pursuit, error))
        return false;
    if (!pursuit.is_allowed)
        return true;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "asker_id", lludp_llsd_uuid(pursuit.hunter_id));
    const bool is_posted = post_to_recipient(
        db, &(struct notice){NOTICE_MAP_SOUGHT, pursuit.prey_id, body}, NULL, error);
    lludp_llsd_free(body);
    return is_posted;
}

static void finish_finding(lludp_client *client, struct commit *commit)
{
    (void)client;
    free(commit);
}

/* A viewer repeats this by itself, so only the TrackAgent that comes with it is refused aloud. */
static void on_find(lludp_client *client, const lludp_find_agent *request, void *context)
{
    const struct frontend *frontend = context;
    struct finding *finding = malloc(sizeof *finding);
    if (!finding)
        return;
    *finding = (struct finding){{.write = post_finding, .finish = finish_finding},
                                pursuit_of(agent_of(client), request->prey)};
    commit_start(frontend->region, client, &finding->commit);
}

void map_people_give_place(struct frontend *frontend, struct agent *recipient,
                           const struct notice *notice)
{
    if (!recipient || !recipient->has_arrived)
        return;
    const struct region *region = frontend->region;
    const lludp_vec3 position = recipient->avatar.body.motion.position;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "prey_id", lludp_llsd_uuid(recipient->actor.id));
    lludp_llsd_set(body, "x", lludp_llsd_real((double)region->identity.x_m + position.x));
    lludp_llsd_set(body, "y", lludp_llsd_real((double)region->identity.y_m + position.y));
    notices_answer(region, NOTICE_MAP_FOUND, id_at(notice, "asker_id"), body);
}

void map_people_show_place(struct frontend *frontend, struct agent *recipient,
                           const struct notice *notice)
{
    (void)frontend;
    if (!recipient)
        return;
    const lludp_find_agent_location_block place = {
        .global_x = lludp_llsd_as_real(lludp_llsd_get(notice->body, "x")),
        .global_y = lludp_llsd_as_real(lludp_llsd_get(notice->body, "y"))};
    const lludp_find_agent reply = {.hunter = recipient->actor.id,
                                    .prey = id_at(notice, "prey_id"),
                                    .location_block = &place,
                                    .location_block_count = 1};
    lludp_send_find_agent(client_of(recipient), &reply);
}

struct tracking {
    struct lookup lookup;
    struct pursuit pursuit;
};

static void track(lludp_client *client, lludp_uuid prey_id)
{
    visit_of(client)->tracked_id = prey_id;
    lludp_client_set_tracked_agent(client, prey_id);
}

static bool read_right(struct db *db, void *context, struct error *error)
{
    return judge(db, &((struct tracking *)context)->pursuit, error);
}

static void check_right(lludp_client *client, lludp_uuid prey_id,
                        void (*reply)(lludp_client *client, const struct lookup *lookup))
{
    const struct tracking tracking = {{.read = read_right, .reply = reply},
                                      pursuit_of(agent_of(client), prey_id)};
    requests_look_up(client, &tracking.lookup, sizeof tracking);
}

static void begin_tracking(lludp_client *client, const struct lookup *lookup)
{
    const struct pursuit *pursuit = &((const struct tracking *)lookup)->pursuit;
    if (pursuit->is_allowed)
        track(client, pursuit->prey_id);
    else
        alert_send(client,
                   "Cannot find them on the map: only a friend who allows it can be found.");
}

static void on_track(lludp_client *client, const lludp_track_agent *request, void *context)
{
    (void)context;
    track(client, (lludp_uuid){{0}});
    if (!lludp_uuid_is_null(request->prey_id))
        check_right(client, request->prey_id, begin_tracking);
}

static void end_if_withdrawn(lludp_client *client, const struct lookup *lookup)
{
    const struct pursuit *pursuit = &((const struct tracking *)lookup)->pursuit;
    if (!pursuit->is_allowed && lludp_uuid_equal(visit_of(client)->tracked_id, pursuit->prey_id))
        track(client, (lludp_uuid){{0}});
}

void map_people_review_tracking(const struct frontend *frontend)
{
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        const struct visit *visit = agent->viewer;
        if (agent->has_arrived && !lludp_uuid_is_null(visit->tracked_id))
            check_right(visit->client, visit->tracked_id, end_if_withdrawn);
    }
}

void map_people_subscribe(struct frontend *frontend)
{
    lludp_on_find_agent(frontend->lludp, on_find, frontend);
    lludp_on_track_agent(frontend->lludp, on_track, frontend);
}
