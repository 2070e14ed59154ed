/* Balances, the list of fees, and payments for which nothing is bought.
 *
 * Even a balance is read on the commit queue, so that it never overtakes the notice of a transfer.
 */
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "grid/ledger.h"
#include "region/authority.h"
#include "viewer/alerts.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

enum { PAYMENTS_BURST = 100, PAYMENTS_PER_S = 5 }; /* the ledger keeps every one */

/* Viewers word the notice themselves, but show none unless the reply has a description. For an
 * upload they have one of their own. */
void payments_take_notice(struct frontend *frontend, struct agent *recipient,
                          const struct notice *notice)
{
    (void)frontend;
    if (!recipient)
        return;
    const lludp_llsd *body = notice->body;
    lludp_money_balance_reply reply = {
        .agent_id = recipient->actor.id,
        .transaction_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "id")),
        .transaction_success = true,
        .money_balance = lludp_llsd_as_integer(lludp_llsd_get(body, "balance")),
        .transaction_type = lludp_llsd_as_integer(lludp_llsd_get(body, "kind")),
        .source_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "payer")),
        .is_source_group = lludp_llsd_as_boolean(lludp_llsd_get(body, "from_group")),
        .dest_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "payee")),
        .is_dest_group = lludp_llsd_as_boolean(lludp_llsd_get(body, "to_group")),
        .amount = lludp_llsd_as_integer(lludp_llsd_get(body, "amount")),
        .item_description = lludp_llsd_as_string(lludp_llsd_get(body, "description")),
    };
    if (reply.transaction_type != TRANSFER_UPLOAD_FEE)
        reply.description =
            lludp_uuid_equal(reply.source_id, reply.agent_id) ? "You paid." : "You were paid.";
    lludp_send_money_balance_reply(client_of(recipient), &reply);
}

struct enquiry {
    struct commit commit;
    lludp_money_balance_reply reply; /* without text, so that viewers show no notice */
};

static bool read_balance(struct db *db, void *context, struct error *error)
{
    struct enquiry *enquiry = context;
    int64_t balance = 0;
    const bool is_read = ledger_balance(db, enquiry->reply.agent_id, &balance, error);
    enquiry->reply.money_balance = (int32_t)balance;
    return is_read;
}

static void finish_enquiry(lludp_client *client, struct commit *commit)
{
    struct enquiry *enquiry = (struct enquiry *)commit;
    if (client && commit->succeeded)
        lludp_send_money_balance_reply(client, &enquiry->reply);
    else if (client)
        alert_refusal(client, "show your balance", &commit->error);
    free(enquiry);
}

static void send_with_balance(struct region *region, lludp_client *client,
                              lludp_money_balance_reply reply)
{
    struct enquiry *enquiry = malloc(sizeof *enquiry);
    if (!enquiry)
        return;
    *enquiry = (struct enquiry){.commit = {.write = read_balance, .finish = finish_enquiry},
                                .reply = reply};
    enquiry->reply.agent_id = agent_of(client)->actor.id;
    commit_start(region, client, &enquiry->commit);
}

static void on_balance_request(lludp_client *client, const lludp_money_balance_request *request,
                               void *context)
{
    const struct frontend *frontend = context;
    send_with_balance(frontend->region, client,
                      (lludp_money_balance_reply){.transaction_id = request->transaction_id,
                                                  .transaction_success = true});
}

bool payments_admit(lludp_client *client, struct error *error)
{
    return allowance_spend(&visit_of(client)->payment_allowance, PAYMENTS_BURST, PAYMENTS_PER_S,
                           clock_now_ms()) ||
           error_set_kind(error, ERROR_REFUSED, "you are paying too fast; wait a moment");
}

struct payment {
    struct commit commit;
    struct region *region;
    lludp_uuid target_id; /* a person, a group or a prim */
    struct transfer transfer;
    char description[LEDGER_DESCRIPTION_SIZE];
};

static bool write_payment(struct db *db, void *context, struct error *error)
{
    const struct payment *payment = context;
    return ledger_transfer(db, &payment->transfer, error);
}

/* Bots wait for a reply that names what they paid. The ledger's names an object's owner. */
static void finish_payment(lludp_client *client, struct commit *commit)
{
    struct payment *payment = (struct payment *)commit;
    const struct transfer *transfer = &payment->transfer;
    if (client && !commit->succeeded)
        alert_refusal(client, "pay", &commit->error);
    if (client && (!commit->succeeded || transfer->kind == TRANSFER_OBJECT_PAYMENT))
        send_with_balance(payment->region, client,
                          (lludp_money_balance_reply){.transaction_success = commit->succeeded,
                                                      .transaction_type = (int32_t)transfer->kind,
                                                      .source_id = transfer->payer_id,
                                                      .dest_id = payment->target_id,
                                                      .amount = (int32_t)transfer->amount});
    free(payment);
}

/* The payer chooses no other kind, and no object's name: either could pass for a sale. */
static bool address(struct payment *payment, const struct agent *payer,
                    const lludp_money_transfer_request *request, struct error *error)
{
    struct transfer *transfer = &payment->transfer;
    const char *description = request->description;
    if (request->amount <= 0)
        return error_set_kind(error, ERROR_REFUSED, "the amount must be at least 1");
    if (request->transaction_type == TRANSFER_OBJECT_PAYMENT) {
        const struct prim *prim =
            authority_find_prim_by_id(payment->region, payer, request->dest_id);
        if (!authority_finds(payer, prim, error))
            return false;
        transfer->kind = TRANSFER_OBJECT_PAYMENT;
        transfer->payee_id = prim->object->owner_id;
        description = prim_text(object_root(prim->object), PRIM_NAME);
    } else if (request->transaction_type != TRANSFER_GIFT) {
        return error_set_kind(error, ERROR_REFUSED, "only people, groups and objects can be paid");
    }
    text_copy(payment->description, sizeof payment->description, description);
    return !lludp_uuid_is_null(transfer->payee_id) ||
           error_set_kind(error, ERROR_REFUSED, "there is nobody to receive it");
}

static void on_transfer(lludp_client *client, const lludp_money_transfer_request *request,
                        void *context)
{
    const struct frontend *frontend = context;
    const struct agent *payer = agent_of(client);
    struct payment *payment = malloc(sizeof *payment);
    if (!payment) {
        alert_send(client, "Cannot pay: the server is too busy.");
        return;
    }
    *payment = (struct payment){
        .commit = {.write = write_payment, .finish = finish_payment},
        .region = frontend->region,
        .target_id = request->dest_id,
        .transfer = {TRANSFER_GIFT, payer->actor.id, request->dest_id, request->amount,
                     payment->description},
    };
    struct error *error = &payment->commit.error;
    if (payments_admit(client, error) && address(payment, payer, request, error))
        commit_start(frontend->region, client, &payment->commit);
    else
        finish_payment(client, &payment->commit);
}

/* Only a script can set other prices than these, which are the viewer's own. */
static void on_pay_price(lludp_client *client, const lludp_request_pay_price *request,
                         void *context)
{
    enum { ANY_AMOUNT = -2 };
    static const lludp_pay_price_reply_button_data BUTTONS[] = {{1}, {5}, {10}, {20}};
    const struct frontend *frontend = context;
    const lludp_pay_price_reply reply = {request->object_id, ANY_AMOUNT, BUTTONS,
                                         sizeof BUTTONS / sizeof BUTTONS[0]};
    if (authority_find_prim_by_id(frontend->region, agent_of(client), request->object_id))
        lludp_send_pay_price_reply(client, &reply);
}

struct economy_lookup {
    struct lookup lookup;
    size_t prim_count;
    struct economy economy;
};

static bool read_economy(struct db *db, void *context, struct error *error)
{
    struct economy_lookup *found = context;
    return economy_read(db, &found->economy, error);
}

static void send_economy(lludp_client *client, const struct lookup *lookup)
{
    const struct economy_lookup *found = (const struct economy_lookup *)lookup;
    const lludp_economy_data data = {.object_capacity = WORLD_MAX_PRIMS,
                                     .object_count = (int32_t)found->prim_count,
                                     .price_upload = (int32_t)found->economy.upload_fee,
                                     .price_group_create = (int32_t)found->economy.group_fee};
    lludp_send_economy_data(client, &data);
}

static void on_economy_request(lludp_client *client, const lludp_economy_data_request *request,
                               void *context)
{
    (void)request;
    const struct frontend *frontend = context;
    const struct economy_lookup found = {.lookup = {.read = read_economy, .reply = send_economy},
                                         .prim_count = frontend->region->world->prim_count};
    requests_look_up(client, &found.lookup, sizeof found);
}

void payments_subscribe(struct frontend *frontend)
{
    lludp_on_money_balance_request(frontend->lludp, on_balance_request, frontend);
    lludp_on_money_transfer_request(frontend->lludp, on_transfer, frontend);
    lludp_on_request_pay_price(frontend->lludp, on_pay_price, frontend);
    lludp_on_economy_data_request(frontend->lludp, on_economy_request, frontend);
}
