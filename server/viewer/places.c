/* What anyone may learn of a parcel in any region: its id, its details and its traffic. And the
 * list of one's own land, or of a group's. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "region/parcel_rows.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/llsd_fields.h"
#include "viewer/requests.h"
#include "viewer/search.h"

enum { PLACE_MODERATE = 0x01, PLACE_ADULT = 0x02, PLACE_GROUP_OWNED = 0x04, PLACE_FOR_SALE = 0x80 };

void capability_remote_parcel(struct db *db, const struct capability_call *call)
{
    const lludp_uuid region_id = lludp_llsd_as_uuid(lludp_llsd_get(call->body, "region_id"));
    uint64_t handle = 0;
    const bool has_handle =
        llsd_read_unsigned(lludp_llsd_get(call->body, "region_handle"), sizeof handle, &handle);
    lludp_vec3 position;
    if (!llsd_read_vector(lludp_llsd_get(call->body, "location"), &position) ||
        (lludp_uuid_is_null(region_id) && !has_handle)) {
        http_reply_text(call->request, HTTP_BAD_REQUEST, "it needs a location and a region");
        return;
    }
    lludp_uuid parcel_id;
    struct error error;
    if (!parcel_rows_find_id(db, region_id, handle, position, &parcel_id, &error)) {
        capability_reply_error(call->request, &error);
        return;
    }
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "parcel_id", lludp_llsd_uuid(parcel_id));
    http_reply_llsd(call->request, reply);
}

static lludp_parcel_info_reply describe(const struct place_details *details)
{
    static const uint8_t RATINGS[] = {
        [MATURITY_MODERATE] = PLACE_MODERATE, [MATURITY_ADULT] = PLACE_MODERATE | PLACE_ADULT};
    const struct parcel_listing *parcel = &details->parcel;
    const bool is_for_sale = parcel->flags & PARCEL_FOR_SALE;
    return (lludp_parcel_info_reply){
        .parcel_id = parcel->id,
        .owner_id = parcel->owner_id,
        .name = parcel->name,
        .desc = parcel->description,
        .actual_area = (int32_t)parcel->area_m2,
        .billable_area = (int32_t)parcel->area_m2,
        .flags = (uint8_t)(RATINGS[details->maturity] | (is_for_sale ? PLACE_FOR_SALE : 0) |
                           (parcel->is_group_owned ? PLACE_GROUP_OWNED : 0)),
        .global_x = (float)details->region_x_m + parcel->position.x,
        .global_y = (float)details->region_y_m + parcel->position.y,
        .global_z = parcel->position.z,
        .sim_name = details->region_name,
        .snapshot_id = parcel->snapshot_id,
        .dwell = (float)land_use_dwell(parcel->dwell, parcel->dwell_unix_s, clock_unix_s()),
        .sale_price = is_for_sale ? parcel->sale_price : 0,
    };
}

static void send_details(lludp_client *client, const struct place_details *details)
{
    lludp_parcel_info_reply reply = describe(details);
    reply.agent_id = lludp_client_agent_id(client);
    lludp_send_parcel_info_reply(client, &reply);
}

/* A parcel of this region is described as it is now, rather than as it was last saved. */
static bool describe_own(const struct region *region, lludp_uuid parcel_id,
                         struct place_details *details)
{
    const struct land *land = &region->world->land;
    for (size_t i = 0; i < land->parcel_count; i++) {
        if (!lludp_uuid_equal(land->parcels[i]->id, parcel_id))
            continue;
        parcel_listing_fill(&details->parcel, region->world, land->parcels[i]);
        text_copy(details->region_name, sizeof details->region_name, region->identity.name);
        details->region_x_m = region->identity.x_m;
        details->region_y_m = region->identity.y_m;
        details->maturity = region->world->settings.maturity;
        return true;
    }
    return false;
}

struct place_lookup {
    struct lookup lookup;
    lludp_uuid parcel_id;
    bool is_found;
    struct place_details details;
};

static bool read_details(struct db *db, void *context, struct error *error)
{
    struct place_lookup *place = context;
    place->is_found = parcel_rows_load_details(db, place->parcel_id, &place->details, error);
    return place->is_found || error->kind == ERROR_NOT_FOUND;
}

static void answer(lludp_client *client, const struct lookup *lookup)
{
    const struct place_lookup *place = (const struct place_lookup *)lookup;
    if (place->is_found)
        send_details(client, &place->details);
}

/* The protocol has no reply for an unknown id. Viewers ask unprompted, so there is no alert. */
static void on_info_request(lludp_client *client, const lludp_parcel_info_request *request,
                            void *context)
{
    const struct frontend *frontend = context;
    struct place_details details;
    if (describe_own(frontend->region, request->parcel_id, &details)) {
        send_details(client, &details);
        return;
    }
    const struct place_lookup place = {.lookup = {.read = read_details, .reply = answer},
                                       .parcel_id = request->parcel_id};
    requests_look_up(client, &place.lookup, sizeof place);
}

static void on_dwell_request(lludp_client *client, const lludp_parcel_dwell_request *request,
                             void *context)
{
    const struct frontend *frontend = context;
    const struct parcel *parcel =
        land_find_parcel(&frontend->region->world->land, request->local_id);
    if (!parcel)
        return;
    const lludp_parcel_dwell_reply reply = {
        .agent_id = request->agent_id,
        .local_id = parcel->local_id,
        .parcel_id = parcel->id,
        .dwell = (float)land_use_dwell(parcel->dwell, parcel->dwell_unix_s, clock_unix_s())};
    lludp_send_parcel_dwell_reply(client, &reply);
}

struct holdings_lookup {
    struct lookup lookup;
    lludp_uuid owner_id, query_id, transaction_id;
    bool is_of_group;
    struct holdings holdings;
};

static bool read_holdings(struct db *db, void *context, struct error *error)
{
    struct holdings_lookup *asked = context;
    return parcel_rows_list_owned(db, asked->owner_id, &asked->holdings, error);
}

static lludp_places_reply_query_data describe_holding(const struct place_details *details)
{
    const lludp_parcel_info_reply parcel = describe(details);
    return (lludp_places_reply_query_data){
        parcel.owner_id,      parcel.name,     parcel.desc,        parcel.actual_area,
        parcel.billable_area, parcel.flags,    parcel.global_x,    parcel.global_y,
        parcel.global_z,      parcel.sim_name, parcel.snapshot_id, parcel.dwell,
        parcel.sale_price};
}

/* A group's list opens with an entry of no owner: the land that its members have paid for. Holding
 * land costs nothing here, so that is all that it has, or viewers would warn of a shortfall. */
static void send_holdings(lludp_client *client, const struct lookup *lookup)
{
    const struct holdings_lookup *asked = (const struct holdings_lookup *)lookup;
    lludp_places_reply_query_data entries[1 + HOLDINGS_MAX_PARCELS];
    entries[0] = (lludp_places_reply_query_data){.name = "", .desc = "", .sim_name = ""};
    for (size_t i = 0; i < asked->holdings.count; i++) {
        entries[1 + i] = describe_holding(&asked->holdings.parcels[i]);
        entries[0].actual_area += entries[1 + i].actual_area;
    }
    const size_t first = asked->is_of_group ? 0 : 1;
    const lludp_places_reply reply = {lludp_client_agent_id(client), asked->query_id,
                                      asked->transaction_id, entries + first,
                                      1 + asked->holdings.count - first};
    lludp_send_places_reply(client, &reply);
}

static void release_holdings(struct lookup *lookup)
{
    free(((struct holdings_lookup *)lookup)->holdings.parcels);
}

static bool may_list(const struct agent *agent, const lludp_places_query *query,
                     struct error *error)
{
    if (!(query->query_flags & (QUERY_OWN_LAND | QUERY_GROUP_LAND)))
        return error_set_kind(error, ERROR_REFUSED, "the request names no owner");
    return search_may_ask(agent, error);
}

/* The query's id is the group's, when it asks for a group's land. Viewers ask for that whenever a
 * group's profile opens, so a stranger gets neither the list nor an alert. */
static void on_holdings(lludp_client *client, const lludp_places_query *query, void *context)
{
    (void)context;
    const struct agent *agent = agent_of(client);
    const bool is_of_group = query->query_flags & QUERY_GROUP_LAND;
    if (is_of_group && !actor_membership(&agent->actor, query->query_id))
        return;
    struct error error;
    if (!may_list(agent, query, &error)) {
        alert_refusal(client, "list the land", &error);
        return;
    }
    const struct holdings_lookup asked = {
        .lookup = {.read = read_holdings, .reply = send_holdings, .release = release_holdings},
        .owner_id = is_of_group ? query->query_id : agent->actor.id,
        .query_id = query->query_id,
        .transaction_id = query->transaction_id,
        .is_of_group = is_of_group};
    requests_look_up(client, &asked.lookup, sizeof asked);
}

void places_subscribe(struct frontend *frontend)
{
    lludp_on_places_query(frontend->lludp, on_holdings, frontend);
    lludp_on_parcel_info_request(frontend->lludp, on_info_request, frontend);
    lludp_on_parcel_dwell_request(frontend->lludp, on_dwell_request, frontend);
}
