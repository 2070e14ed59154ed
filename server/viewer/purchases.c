/* Offering and buying objects, parcels and passes. The ledger tells both sides of the payment. */
#include <stdlib.h>

#include "base/clock.h"
#include "region/authority.h"
#include "region/land_sales.h"
#include "region/object_sales.h"
#include "region/parcels.h"
#include "region/terms.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"
#include "viewer/refusals.h"
#include "viewer/subjects.h"

enum { MAX_WAITS = 100 }; /* of one purchase of land, each for what is on the commit queue */

static void on_sale_info(lludp_client *client, const lludp_object_sale_info *message, void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct refusals refusals = {.client = client, .action = "offer it for sale"};
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_sale_info_object_data *wanted = &message->object_data[i];
        struct prim *prim = authority_find_prim(region, agent_of(client), wanted->local_id);
        struct error error;
        if (!terms_set_offer(region, agent_of(client), prim,
                             (struct offer){wanted->sale_type, wanted->sale_price}, &error))
            refusals_add(&refusals, prim, &error);
    }
}

struct object_purchase {
    struct commit commit;
    struct region *region;
    struct object_sale sale;
};

static bool write_object(struct db *db, void *context, struct error *error)
{
    const struct object_purchase *purchase = context;
    return object_sale_write(db, &purchase->sale, error);
}

static void finish_object(lludp_client *client, struct commit *commit)
{
    struct object_purchase *purchase = (struct object_purchase *)commit;
    object_sale_finish(purchase->region, &purchase->sale, commit->succeeded);
    if (client && !commit->succeeded)
        alert_refusal(client, "buy it", &commit->error);
    free(purchase);
}

static bool begin_object(lludp_client *client, const lludp_object_buy *message,
                         struct object_purchase *purchase, struct error *error)
{
    if (message->object_data_count != 1)
        return error_set_kind(error, ERROR_REFUSED, "objects are sold one at a time");
    const lludp_object_buy_object_data *seen = &message->object_data[0];
    struct agent *buyer = agent_of(client);
    return payments_admit(client, error) &&
           object_sale_begin(purchase->region, buyer,
                             authority_find_prim(purchase->region, buyer, seen->object_local_id),
                             (struct offer){seen->sale_type, seen->sale_price},
                             message->category_id, &purchase->sale, error);
}

static void on_object_buy(lludp_client *client, const lludp_object_buy *message, void *context)
{
    const struct frontend *frontend = context;
    struct object_purchase *purchase = malloc(sizeof *purchase);
    if (purchase)
        *purchase = (struct object_purchase){
            .commit = {.write = write_object, .finish = finish_object}, .region = frontend->region};
    struct error error;
    if (purchase ? begin_object(client, message, purchase, &error) : error_no_memory(&error)) {
        commit_start(frontend->region, client, &purchase->commit);
        return;
    }
    alert_refusal(client, "buy it", &error);
    free(purchase);
}

struct land_purchase {
    struct commit commit;
    const struct frontend *frontend;
    int32_t local_id;
    bool is_pass;
    struct land_bid bid;
    unsigned wait_count;
    bool has_begun; /* otherwise the commit is an empty one, which only waits its turn */
    struct land_sale sale;
};

static void refuse_land(lludp_client *client, bool is_pass, const struct error *error)
{
    if (client)
        alert_refusal(client, is_pass ? "buy a pass" : "buy the land", error);
}

static void attempt_land(lludp_client *client, struct land_purchase *purchase)
{
    struct region *region = purchase->frontend->region;
    const struct agent *buyer = agent_of(client);
    struct error error;
    purchase->has_begun =
        purchase->is_pass
            ? land_sale_begin_pass(region, buyer, purchase->local_id, &purchase->sale, &error)
            : land_sale_begin(region, buyer, purchase->local_id, &purchase->bid, &purchase->sale,
                              &error);
    if (purchase->has_begun || (error.kind == ERROR_BUSY && purchase->wait_count++ < MAX_WAITS)) {
        commit_start(region, client, &purchase->commit);
        return;
    }
    refuse_land(client, purchase->is_pass, &error);
    free(purchase);
}

static bool write_land(struct db *db, void *context, struct error *error)
{
    const struct land_purchase *purchase = context;
    return !purchase->has_begun || land_sale_write(db, &purchase->sale, error);
}

static void finish_land(lludp_client *client, struct commit *commit)
{
    struct land_purchase *purchase = (struct land_purchase *)commit;
    struct land_sale *sale = &purchase->sale;
    if (purchase->has_begun) {
        land_sale_finish(purchase->frontend->region, sale, commit->succeeded);
    } else if (client && commit->succeeded) {
        attempt_land(client, purchase);
        return;
    }
    if (!client || !commit->succeeded)
        refuse_land(client, purchase->is_pass, &commit->error);
    else if (purchase->is_pass)
        alert_send(client, "Your pass to %s lasts until %s UTC.", sale->name,
                   clock_format(sale->pass.expires_unix_s).text);
    else
        parcels_send_selected(purchase->frontend, client, sale->parcel);
    free(purchase);
}

/* A pass has no bid. */
static void buy_land(const struct frontend *frontend, lludp_client *client, int32_t local_id,
                     const struct land_bid *bid)
{
    struct error error;
    if (!parcels_admit_request(agent_of(client), &error)) {
        refuse_land(client, !bid, &error);
        return;
    }
    struct land_purchase *purchase = malloc(sizeof *purchase);
    if (!purchase) {
        error_no_memory(&error);
        refuse_land(client, !bid, &error);
        return;
    }
    *purchase = (struct land_purchase){.commit = {.write = write_land, .finish = finish_land},
                                       .frontend = frontend,
                                       .local_id = local_id,
                                       .is_pass = !bid,
                                       .bid = bid ? *bid : (struct land_bid){0}};
    attempt_land(client, purchase);
}

static void on_parcel_buy(lludp_client *client, const lludp_parcel_buy *message, void *frontend)
{
    const struct land_bid bid = {message->is_group_owned, message->group_id, message->price,
                                 message->area};
    buy_land(frontend, client, message->local_id, &bid);
}

static void on_buy_pass(lludp_client *client, const lludp_parcel_buy_pass *message, void *frontend)
{
    buy_land(frontend, client, message->local_id, NULL);
}

void purchases_subscribe(struct frontend *frontend)
{
    lludp_on_object_sale_info(frontend->lludp, on_sale_info, frontend);
    lludp_on_object_buy(frontend->lludp, on_object_buy, frontend);
    lludp_on_parcel_buy(frontend->lludp, on_parcel_buy, frontend);
    lludp_on_parcel_buy_pass(frontend->lludp, on_buy_pass, frontend);
}
