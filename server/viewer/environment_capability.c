/* ExtEnvironment: GET, PUT and DELETE, with ?parcelid= for a parcel and ?trackno= for one track.
 *
 * The region's thread finds the parcel and checks authority; a pool does the rest; and after a
 * change the region's thread prompts viewers to ask again. A refusal is a 200 with `success` false,
 * since only then do viewers show its message. */
#include <stdlib.h>

#include "db/doubt.h"
#include "region/authority.h"
#include "region/environment.h"
#include "viewer/capability_call.h"
#include "viewer/subjects.h"

enum { WHOLE_REGION = -1 };

struct asking {
    struct http_request *request;
    enum http_method method;
    struct region *region;
    lludp_uuid session_id;
    int32_t local_id, track;

    /* From the region's thread. */
    struct region_hold hold;
    lludp_uuid place;
    int32_t version;
    bool may_be_own;

    struct environment environment;
    lludp_llsd *body;
    size_t text_size;
    uint8_t text[];
};

static void refuse(struct http_request *request, const struct error *error)
{
    if (error->kind != ERROR_REFUSED) {
        capability_reply_error(request, error);
        return;
    }
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "success", lludp_llsd_boolean(false));
    lludp_llsd_set(reply, "message", lludp_llsd_string(error->text));
    http_reply_llsd(request, reply);
}

/* Takes the day cycle. A parcel is given none unless it has its own. */
static lludp_llsd *reply_of(struct asking *asking)
{
    struct environment *environment = &asking->environment;
    const bool is_own = environment->is_own && asking->may_be_own;
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "success", lludp_llsd_boolean(true));
    lludp_llsd_set(reply, "parcel_id", lludp_llsd_integer(asking->local_id));
    lludp_llsd *map = lludp_llsd_set(reply, "environment", lludp_llsd_map());
    lludp_llsd_set(map, "parcel_id", lludp_llsd_integer(asking->local_id));
    lludp_llsd_set(map, "region_id", lludp_llsd_uuid(asking->hold.region_id));
    lludp_llsd_set(map, "env_version", lludp_llsd_integer(asking->version));
    lludp_llsd_set(map, "is_default", lludp_llsd_boolean(!is_own));
    environment_describe(environment, is_own || asking->local_id == WHOLE_REGION, map);
    return reply;
}

/* Viewers ask again after any RegionInfo, and after the properties of the parcel they are on. */
static void announce(struct agent *sender, void *observer, void *context)
{
    (void)sender;
    const struct frontend *frontend = observer;
    struct region *region = frontend->region;
    struct asking *asking = context;
    struct parcel *parcel = land_find_parcel(&region->world->land, asking->local_id);
    (*(parcel ? &parcel->environment_version : &region->world->environment_version))++;
    const struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        struct visit *visit = agent->viewer;
        if (agent->has_arrived && !parcel)
            region_info_send(region, visit->client);
        else if (agent->has_arrived && agent->avatar.parcel == parcel)
            parcels_send_entered(frontend, visit);
    }
    free(asking);
}

static bool work(struct db *db, void *context, struct error *error)
{
    struct asking *asking = context;
    struct environment *environment = &asking->environment;
    environment_free(environment);
    if (asking->method == HTTP_DELETE &&
        !environment_remove(db, &asking->hold, asking->place, error))
        return false;
    return environment_load(db, asking->hold.region_id, asking->place, environment, error) &&
           (asking->method != HTTP_PUT ||
            (environment_change(db, environment, lludp_llsd_get(asking->body, "environment"),
                                asking->track, error) &&
             environment_save(db, &asking->hold, asking->place, environment, error)));
}

static void run(struct db *db, void *context)
{
    struct asking *asking = context;
    const bool is_change = asking->method != HTTP_GET;
    struct error error;
    if (asking->method == HTTP_PUT)
        asking->body = environment_parse((lludp_bytes){asking->text, asking->text_size}, &error);
    const bool is_done =
        (asking->method != HTTP_PUT || asking->body) &&
        (is_change ? db_repeatable_transaction : db_snapshot)(db, work, asking, &error);
    struct http_request *request = asking->request;
    lludp_llsd *reply = is_done ? reply_of(asking) : NULL;
    environment_free(&asking->environment);
    lludp_llsd_free(asking->body);
    /* Before the reply, so that a request which follows it finds the new version. */
    if (!is_done || !is_change ||
        !region_call(asking->region, asking->session_id, announce, asking))
        free(asking);
    if (is_done)
        http_reply_llsd(request, reply);
    else
        refuse(request, &error);
}

static bool prepare(const struct region *region, const struct agent *agent, struct asking *asking,
                    struct error *error)
{
    const struct world *world = region->world;
    const struct parcel *parcel = land_find_parcel(&world->land, asking->local_id);
    const bool is_change = asking->method != HTTP_GET;
    if (!agent)
        return error_set_kind(error, ERROR_NOT_FOUND, "the session has ended");
    if (!parcel && asking->local_id != WHOLE_REGION)
        return error_set_kind(error, ERROR_REFUSED, "there is no such parcel");
    asking->hold = region->hold;
    asking->place = parcel ? parcel->id : (lludp_uuid){{0}};
    asking->version =
        (parcel ? parcel->environment_version : world->environment_version) + is_change;
    asking->may_be_own = !parcel || world->settings.flags & SETTING_ALLOW_ENVIRONMENT_OVERRIDE;
    return !is_change || authority_over_environment(region, agent, parcel, error);
}

static void start(struct agent *agent, void *frontend, void *context)
{
    const struct region *region = ((const struct frontend *)frontend)->region;
    struct asking *asking = context;
    const enum grid_queue queue = asking->method == HTTP_GET ? GRID_READS : GRID_COMMITS;
    struct error error;
    if (!prepare(region, agent, asking, &error))
        refuse(asking->request, &error);
    else if (capability_submit(region->grid, queue, asking->request, run, asking))
        return;
    free(asking);
}

/* -1 if the argument is absent. */
static bool read_argument(const struct http_request *request, const char *name, int32_t highest,
                          int32_t *number, struct error *error)
{
    const char *text = http_request_query(request, name);
    char *end = NULL;
    const long value = text ? strtol(text, &end, 10) : -1;
    *number = (int32_t)value;
    return !text || (end != text && !*end && value >= -1 && value <= highest) ||
           error_set_kind(error, ERROR_REFUSED, "%s must be a number up to %d", name, highest);
}

void capability_environment(const struct capabilities_config *config,
                            const struct capability_call *call)
{
    (void)config;
    struct asking head = {.request = call->request,
                          .method = http_request_method(call->request),
                          .region = call->region,
                          .session_id = call->session.session_id};
    struct error error;
    if (!read_argument(call->request, "parcelid", LAND_MAX_PARCELS, &head.local_id, &error) ||
        !read_argument(call->request, "trackno", DAY_TRACK_COUNT - 1, &head.track, &error) ||
        !(head.method != HTTP_DELETE || head.track == DAY_EVERY_TRACK ||
          error_set_kind(&error, ERROR_REFUSED, "only a whole environment can be reset"))) {
        refuse(call->request, &error);
        return;
    }
    const lludp_bytes text = http_request_body(call->request);
    head.text_size = head.method == HTTP_PUT ? text.size : 0;
    struct asking *asking = malloc(sizeof head + head.text_size);
    if (asking)
        *asking = head;
    if (asking && head.text_size > 0)
        memcpy(asking->text, text.data, head.text_size);
    if (!capability_call_region(call, start, asking))
        free(asking);
}
