/* Listing and making accounts. Hashing comes before a transaction, never within one. */
#include "admin/handlers.h"
#include "base/address.h"
#include "base/clock.h"
#include "base/text.h"
#include "grid/account_upkeep.h"
#include "grid/invitations.h"
#include "login/failures.h"

enum {
    MIN_PASSWORD_CHARACTERS = 8,
    MAX_SEARCH_SIZE = 128,
    /* In the whole world, however they were made. Past it, sign-up takes an invitation. */
    MAX_ACCOUNTS_PER_HOUR = 200,
    HOUR_S = 3600,
};

static void add_listing(const struct account_listing *account, void *call)
{
    api_append(call, "accounts",
               json_pack("{so so ss sb sb sb sI sI}", "id", json_of_id(account->id), "name",
                         json_of_name(account->first_name, account->last_name), "email",
                         account->email, "is_admin", account->is_admin, "is_banned",
                         account->is_disabled, "is_online", account->is_online, "created_at",
                         (json_int_t)account->created_unix_s, "arrived_at",
                         (json_int_t)account->arrived_unix_s));
}

bool accounts_show(struct db *db, struct api_call *call, struct error *error)
{
    struct account_page page = {.limit = API_PAGE_ROWS + 1};
    api_answer(call, json_pack("{s[] sn}", "accounts", "next"));
    if (!api_text(call, "search", MAX_SEARCH_SIZE, &page.words, error) ||
        !api_number(call, "from", 0, INT32_MAX, &page.skipped, error) ||
        !accounts_list(db, page, add_listing, call, error))
        return false;
    if (json_array_remove(json_object_get(call->output, "accounts"), API_PAGE_ROWS) == 0)
        api_set(call, "next", json_integer(page.skipped + API_PAGE_ROWS));
    return true;
}

bool accounts_hash_new_password(const struct api_call *call, const char *name,
                                struct password_hash *hash, struct error *error)
{
    const char *password;
    if (!api_text(call, name, SIZE_MAX, &password, error))
        return false;
    if (!password[text_prefix_size(password, MIN_PASSWORD_CHARACTERS - 1)])
        return error_set_kind(error, ERROR_REFUSED, "the password needs at least %d characters",
                              MIN_PASSWORD_CHARACTERS);
    return password_hash(password, hash, error);
}

struct creation {
    struct api_call *call;
    struct new_account details;
    const char *invitation_code; /* empty for none */
    lludp_uuid id;
};

static bool create(struct db *db, struct creation *creation, db_work *store, struct error *error)
{
    struct api_call *call = creation->call;
    struct new_account *details = &creation->details;
    const char *first, *last;
    return api_text(call, "first", SIZE_MAX, &first, error) &&
           api_text(call, "last", SIZE_MAX, &last, error) &&
           api_text(call, "email", SIZE_MAX, &details->email, error) &&
           account_name_from_parts(first, last, &details->name, error) &&
           account_email_is_acceptable(details->email, error) &&
           accounts_check_name_is_free(db, &details->name, error) &&
           accounts_hash_new_password(call, "password", &details->password, error) &&
           db_transaction(db, store, creation, error) &&
           api_answer(call, json_pack("{so so}", "id", json_of_id(creation->id), "name",
                                      json_of_name(details->name.first, details->name.last)));
}

static bool store_added(struct db *db, void *context, struct error *error)
{
    struct creation *creation = context;
    const struct new_account *details = &creation->details;
    return sessions_check(db, creation->call, error) &&
           accounts_create(db, details, &creation->id, error) &&
           api_audit(db, &creation->call->actor, NULL, error, "added the %s %s %s",
                     details->is_admin ? "admin" : "account", details->name.first,
                     details->name.last);
}

bool accounts_add(struct db *db, struct api_call *call, struct error *error)
{
    struct creation creation = {.call = call};
    return api_switch(call, "is_admin", &creation.details.is_admin, error) &&
           create(db, &creation, store_added, error);
}

static bool store_signed_up(struct db *db, void *context, struct error *error)
{
    struct creation *creation = context;
    const bool is_invited = *creation->invitation_code;
    struct invitation invitation = {0};
    return (!is_invited || invitations_use(db, creation->invitation_code, &invitation, error)) &&
           accounts_create(db, &creation->details, &creation->id, error) &&
           api_audit(db, &(struct account){.id = creation->id}, NULL, error,
                     "signed up from %s%s%s", address_format_ip(creation->call->ip).text,
                     is_invited ? " with the invitation for " : "", invitation.note);
}

static bool check_welcome(struct db *db, struct api_call *call, const char *code,
                          struct error *error)
{
    const enum sign_up sign_up = call->admin->settings.sign_up;
    if (sign_up == SIGN_UP_OFF || (sign_up == SIGN_UP_INVITATION && !*code)) {
        call->refusal_status = HTTP_FORBIDDEN;
        return error_set_kind(error, ERROR_REFUSED, "sign-up is %s",
                              sign_up == SIGN_UP_OFF ? "off" : "by invitation only");
    }
    if (*code)
        return invitations_find(db, code, &(struct invitation){0}, error);
    int64_t recent;
    if (!accounts_count_since(db, clock_unix_s() - HOUR_S, &recent, error))
        return false;
    if (recent < MAX_ACCOUNTS_PER_HOUR)
        return true;
    call->refusal_status = HTTP_TOO_MANY_REQUESTS;
    return error_set_kind(error, ERROR_REFUSED,
                          "many accounts have been made within the hour; try again later");
}

bool accounts_sign_up(struct db *db, struct api_call *call, struct error *error)
{
    /* Every attempt counts as a failed login, under a name that no account can have. */
    static const struct account_name NEWCOMER = {"(new)", "(new)"};
    if (!sessions_check_failures(call, &NEWCOMER, error))
        return false;
    failures_add(call->admin->failures, call->ip, &NEWCOMER, clock_now_ms());
    struct creation creation = {.call = call};
    return api_text(call, "invitation", SIZE_MAX, &creation.invitation_code, error) &&
           check_welcome(db, call, creation.invitation_code, error) &&
           create(db, &creation, store_signed_up, error);
}

struct reset {
    struct api_call *call;
    struct password_hash password;
};

static bool store_reset(struct db *db, void *context, struct error *error)
{
    const struct reset *reset = context;
    struct api_call *call = reset->call;
    struct account_label name;
    return sessions_check(db, call, error) &&
           accounts_set_password(db, call->id, &reset->password, error) &&
           accounts_find_label(db, call->id, &name, error) &&
           api_audit(db, &call->actor, NULL, error, "set the password of %s", name.text);
}

bool accounts_reset_password(struct db *db, struct api_call *call, struct error *error)
{
    struct reset reset = {.call = call};
    return accounts_hash_new_password(call, "password", &reset.password, error) &&
           db_transaction(db, store_reset, &reset, error);
}
