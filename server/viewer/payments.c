/* Balances, and payments for which nothing is bought.
 *
 * Even a balance is read on the commit queue, so that it never overtakes the notice of a transfer.
 */
#include <stdlib.h>

#include "grid/ledger.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

/* Viewers word the notice themselves, but show none unless the reply has a description. */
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
    reply.description =
        lludp_uuid_equal(reply.source_id, reply.agent_id) ? "You paid." : "You were paid.";
    lludp_send_money_balance_reply(client_of(recipient), &reply);
}

struct enquiry {
    struct commit commit;
    lludp_uuid agent_id, transaction_id;
    int64_t balance;
};

static bool read_balance(struct db *db, void *context, struct error *error)
{
    struct enquiry *enquiry = context;
    return ledger_balance(db, enquiry->agent_id, &enquiry->balance, error);
}

static void finish_enquiry(lludp_client *client, struct commit *commit)
{
    struct enquiry *enquiry = (struct enquiry *)commit;
    const lludp_money_balance_reply reply = {.agent_id = enquiry->agent_id,
                                             .transaction_id = enquiry->transaction_id,
                                             .transaction_success = true,
                                             .money_balance = (int32_t)enquiry->balance};
    if (client && commit->succeeded)
        lludp_send_money_balance_reply(client, &reply);
    else if (client)
        alert_refusal(client, "show your balance", &commit->error);
    free(enquiry);
}

static void on_balance_request(lludp_client *client, const lludp_money_balance_request *request,
                               void *context)
{
    const struct frontend *frontend = context;
    struct enquiry *enquiry = malloc(sizeof *enquiry);
    if (!enquiry)
        return;
    *enquiry = (struct enquiry){.commit = {read_balance, finish_enquiry},
                                .agent_id = agent_of(client)->actor.id,
                                .transaction_id = request->transaction_id};
    commit_start(frontend->region, client, &enquiry->commit);
}

void payments_subscribe(struct frontend *frontend)
{
    lludp_on_money_balance_request(frontend->lludp, on_balance_request, frontend);
}
