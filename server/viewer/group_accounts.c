/* The three tabs of a group's accounts. Each request names a period: so many intervals before the
 * present one. Viewers ask for weeks, which here begin on Mondays, in UTC. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "grid/groups.h"
#include "grid/statements.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

enum {
    DAY_S = 24 * 60 * 60,
    FIRST_MONDAY_UNIX_S = 4 * DAY_S,
    MAX_INTERVAL_DAYS = 31,
    MAX_INTERVALS_BACK = 520,
    MAX_SALES = 200, /* the newest of a period */
};

struct sale_line {
    struct clock_text time;
    char payer[2 * SESSION_NAME_SIZE], item[LEDGER_DESCRIPTION_SIZE];
    int32_t kind, amount;
};

enum tab { TAB_SUMMARY, TAB_DETAILS, TAB_SALES };

struct question {
    enum tab tab;
    lludp_uuid group_id, request_id;
    int32_t interval_days, current_interval;
};

struct account_lookup {
    struct lookup lookup;
    struct question question;
    lludp_uuid agent_id;
    struct statement_span span;
    bool is_allowed;
    struct error refusal;
    int64_t balance;
    struct statement_totals totals;
    size_t sale_count;
    struct sale_line sales[]; /* for TAB_SALES */
};

static struct clock_text date_of(int64_t unix_s)
{
    struct clock_text date = clock_format(unix_s);
    date.text[strcspn(date.text, " ")] = '\0';
    return date;
}

/* A sum may be more than a message holds. */
static int32_t narrowed(int64_t amount)
{
    if (amount > INT32_MAX)
        return INT32_MAX;
    return amount < -INT32_MAX ? -INT32_MAX : (int32_t)amount;
}

static void keep_sale(const struct statement_line *line, void *context)
{
    struct account_lookup *found = context;
    struct sale_line *sale = &found->sales[found->sale_count++];
    *sale = (struct sale_line){.time = clock_format(line->unix_s),
                               .kind = (int32_t)line->kind,
                               .amount = (int32_t)line->amount};
    text_copy(sale->payer, sizeof sale->payer, line->other_name);
    text_copy(sale->item, sizeof sale->item, line->description);
}

static bool read_accounts(struct db *db, void *context, struct error *error)
{
    struct account_lookup *found = context;
    const lludp_uuid group_id = found->question.group_id;
    found->is_allowed =
        groups_require(db, group_id, found->agent_id, POWER_SHARE_ACCOUNTS, NULL, error);
    if (!found->is_allowed) {
        found->refusal = *error;
        return error->kind != ERROR_FAILED;
    }
    if (found->question.tab == TAB_SALES)
        return statements_list(db, &found->span, STATEMENT_INCOME, MAX_SALES, keep_sale, found,
                               error);
    return statements_balance(db, group_id, &found->balance, error) &&
           statements_total(db, &found->span, &found->totals, error);
}

#define PERIOD_OF(found, start)                                                                    \
    .agent_id = (found)->agent_id, .group_id = (found)->question.group_id,                         \
    .request_id = (found)->question.request_id, .interval_days = (found)->question.interval_days,  \
    .current_interval = (found)->question.current_interval, .start_date = (start)

/* There are no taxes, and dividends are paid as money comes in: the next day for them is today. */
static void send_summary(lludp_client *client, const struct account_lookup *found,
                         const char *start)
{
    const struct clock_text today = date_of(clock_unix_s());
    const lludp_group_account_summary_reply reply = {
        PERIOD_OF(found, start),
        .balance = narrowed(found->balance),
        .total_credits = narrowed(found->totals.income),
        .total_debits = narrowed(-found->totals.spending),
        .last_tax_date = today.text,
        .tax_date = today.text,
    };
    lludp_send_group_account_summary_reply(client, &reply);
}

static void send_details(lludp_client *client, const struct account_lookup *found,
                         const char *start)
{
    const struct statement_totals *totals = &found->totals;
    lludp_group_account_details_reply_history_data rows[STATEMENT_MAX_KINDS];
    for (size_t i = 0; i < totals->kind_count; i++)
        rows[i] = (lludp_group_account_details_reply_history_data){
            statements_kind_name(totals->kinds[i].kind), narrowed(totals->kinds[i].amount)};
    const lludp_group_account_details_reply reply = {PERIOD_OF(found, start), .history_data = rows,
                                                     .history_data_count = totals->kind_count};
    lludp_send_group_account_details_reply(client, &reply);
}

static void send_sales(lludp_client *client, const struct account_lookup *found, const char *start)
{
    lludp_group_account_transactions_reply_history_data rows[MAX_SALES];
    for (size_t i = 0; i < found->sale_count; i++) {
        const struct sale_line *sale = &found->sales[i];
        rows[i] = (lludp_group_account_transactions_reply_history_data){
            sale->time.text, sale->payer, sale->kind, sale->item, sale->amount};
    }
    const lludp_group_account_transactions_reply reply = {
        PERIOD_OF(found, start), .history_data = rows, .history_data_count = found->sale_count};
    lludp_send_group_account_transactions_reply(client, &reply);
}

static void answer(lludp_client *client, const struct lookup *lookup)
{
    static void (*const SENDERS[])(lludp_client *, const struct account_lookup *, const char *) = {
        [TAB_SUMMARY] = send_summary, [TAB_DETAILS] = send_details, [TAB_SALES] = send_sales};
    const struct account_lookup *found = (const struct account_lookup *)lookup;
    if (found->is_allowed)
        SENDERS[found->question.tab](client, found, date_of(found->span.from_unix_s).text);
    else
        alert_refusal(client, "show the group's accounts", &found->refusal);
}

static void ask(lludp_client *client, struct question question)
{
    if (question.interval_days < 1 || question.interval_days > MAX_INTERVAL_DAYS ||
        question.current_interval < 0 || question.current_interval > MAX_INTERVALS_BACK) {
        alert_send(client, "Cannot show the group's accounts: there is no such period.");
        return;
    }
    const size_t room = question.tab == TAB_SALES ? MAX_SALES : 0;
    struct account_lookup *found = calloc(1, sizeof *found + room * sizeof found->sales[0]);
    if (!found)
        return;
    const int64_t length_s = (int64_t)question.interval_days * DAY_S;
    const int64_t number =
        (clock_unix_s() - FIRST_MONDAY_UNIX_S) / length_s - question.current_interval;
    const int64_t from_unix_s = FIRST_MONDAY_UNIX_S + number * length_s;
    found->lookup = (struct lookup){.read = read_accounts, .reply = answer};
    found->question = question;
    found->agent_id = agent_of(client)->actor.id;
    found->span = (struct statement_span){question.group_id, from_unix_s, from_unix_s + length_s};
    lookup_start(client, &found->lookup);
}

#define QUESTION(tab, request)                                                                     \
    ((struct question){tab, (request)->group_id, (request)->request_id, (request)->interval_days,  \
                       (request)->current_interval})

static void on_summary(lludp_client *client, const lludp_group_account_summary_request *request,
                       void *context)
{
    (void)context;
    ask(client, QUESTION(TAB_SUMMARY, request));
}

static void on_details(lludp_client *client, const lludp_group_account_details_request *request,
                       void *context)
{
    (void)context;
    ask(client, QUESTION(TAB_DETAILS, request));
}

static void on_sales(lludp_client *client, const lludp_group_account_transactions_request *request,
                     void *context)
{
    (void)context;
    ask(client, QUESTION(TAB_SALES, request));
}

void group_accounts_subscribe(struct frontend *frontend)
{
    lludp_on_group_account_summary_request(frontend->lludp, on_summary, frontend);
    lludp_on_group_account_details_request(frontend->lludp, on_details, frontend);
    lludp_on_group_account_transactions_request(frontend->lludp, on_sales, frontend);
}
