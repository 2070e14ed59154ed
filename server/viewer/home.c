/* Setting one's home, by the HomeLocation capability or by SetStartLocationRequest. */
#include <stdlib.h>

#include "region/authority.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

enum { HOME_LOCATION_ID = 1 };

/* Viewers know these very words, and answer them by taking a picture for the login screen. */
static const char HOME_IS_SET[] = "Home position set.";

struct move {
    struct commit commit;
    struct http_request *request; /* NULL if it came by UDP */
    lludp_vec3 feet, look_at;
    lludp_uuid agent_id;
    struct account_place home;
};

static lludp_vec3 vector_from(const lludp_llsd *map)
{
    return (lludp_vec3){(float)lludp_llsd_as_real(lludp_llsd_get(map, "X")),
                        (float)lludp_llsd_as_real(lludp_llsd_get(map, "Y")),
                        (float)lludp_llsd_as_real(lludp_llsd_get(map, "Z"))};
}

static lludp_llsd *map_from(lludp_vec3 vector)
{
    lludp_llsd *map = lludp_llsd_map();
    lludp_llsd_set(map, "X", lludp_llsd_real(vector.x));
    lludp_llsd_set(map, "Y", lludp_llsd_real(vector.y));
    lludp_llsd_set(map, "Z", lludp_llsd_real(vector.z));
    return map;
}

static lludp_llsd *reply_of(const struct move *move)
{
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "success", lludp_llsd_boolean(move->commit.succeeded));
    if (move->commit.succeeded) {
        lludp_llsd *location = lludp_llsd_set(reply, "HomeLocation", lludp_llsd_map());
        lludp_llsd_set(location, "LocationId", lludp_llsd_integer(HOME_LOCATION_ID));
        lludp_llsd_set(location, "LocationPos", map_from(move->home.position));
        lludp_llsd_set(location, "LocationLookAt", map_from(move->home.look_at));
    }
    return reply;
}

static bool save_home(struct db *db, void *context, struct error *error)
{
    const struct move *move = context;
    return accounts_set_place(db, move->agent_id, ACCOUNT_HOME, &move->home, error);
}

static void finish(lludp_client *client, struct commit *commit)
{
    struct move *move = (struct move *)commit;
    if (client && commit->succeeded) {
        agent_of(client)->home = move->home;
        alert_send(client, "%s", HOME_IS_SET);
    } else if (client) {
        alert_refusal(client, "set your home", &commit->error);
    }
    if (move->request)
        http_reply_llsd(move->request, reply_of(move));
    free(move);
}

static void start(struct agent *agent, void *frontend, void *context)
{
    struct region *region = ((struct frontend *)frontend)->region;
    struct move *move = context;
    move->commit = (struct commit){.write = save_home, .finish = finish};
    if (!agent) {
        finish(NULL, &move->commit);
        return;
    }
    const struct visit *visit = agent->viewer;
    move->agent_id = agent->session.agent_id;
    if (authority_choose_home(region, agent, move->feet, move->look_at, &move->home,
                              &move->commit.error))
        commit_start(region, visit->client, &move->commit);
    else
        finish(agent_can_see(agent) ? visit->client : NULL, &move->commit);
}

void capability_home_location(const struct capabilities_config *config,
                              const struct capability_call *call)
{
    (void)config;
    const lludp_llsd *location = lludp_llsd_get(call->body, "HomeLocation");
    const lludp_llsd *position = lludp_llsd_get(location, "LocationPos");
    if (lludp_llsd_type_of(position) != LLUDP_LLSD_MAP) {
        http_reply_text(call->request, HTTP_BAD_REQUEST, "HomeLocation needs a LocationPos");
        return;
    }
    struct move *move = malloc(sizeof *move);
    if (move)
        *move = (struct move){.request = call->request,
                              .feet = vector_from(position),
                              .look_at = vector_from(lludp_llsd_get(location, "LocationLookAt"))};
    if (!capability_call_region(call, start, move))
        free(move);
}

static void on_start_location(lludp_client *client, const lludp_set_start_location_request *request,
                              void *frontend)
{
    struct move *move = malloc(sizeof *move);
    if (!move)
        return;
    *move = (struct move){.feet = request->location_pos, .look_at = request->location_look_at};
    start(visit_of(client)->agent, frontend, move);
}

void home_subscribe(struct frontend *frontend)
{
    lludp_on_set_start_location_request(frontend->lludp, on_start_location, frontend);
}
