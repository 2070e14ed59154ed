/* Proving who one is: by a password, and afterwards by the session's cookie. */
#include <inttypes.h>
#include <sodium.h>

#include "admin/handlers.h"
#include "base/address.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "grid/account_upkeep.h"
#include "grid/web_sessions.h"
#include "login/failures.h"

enum { COOKIE_SIZE = 160, MS_PER_S = 1000 };

/* Browsers let only this very host, over HTTPS, set a cookie with that prefix. */
static const char SECURE_COOKIE[] = "__Host-skerry_session";
static const char PLAIN_COOKIE[] = "skerry_session";

struct csrf_token {
    char text[2 * SECRET_HASH_BYTES + 1];
};

static struct csrf_token csrf_token_of(const struct secret *token)
{
    const struct secret_hash hash = secret_hash("csrf", token->text);
    struct csrf_token csrf;
    sodium_bin2hex(csrf.text, sizeof csrf.text, hash.bytes, sizeof hash.bytes);
    return csrf;
}

bool sessions_is_csrf_token(const struct api_call *call, const char *text)
{
    const struct csrf_token csrf = csrf_token_of(&call->token);
    return text && strlen(text) == strlen(csrf.text) &&
           sodium_memcmp(text, csrf.text, sizeof csrf.text) == 0;
}

void sessions_read_request(struct api_call *call)
{
    static const char SCHEME[] = "https://";
    /* Behind a proxy that is not trusted, the browser itself still says how it came. */
    const char *origin = http_request_header(call->request, "Origin");
    call->is_secure = http_request_is_secure(call->request) ||
                      (origin && strncmp(origin, SCHEME, strlen(SCHEME)) == 0);
    const bool has_secure_one = http_request_cookie(call->request, SECURE_COOKIE) != NULL;
    call->cookie_name = call->is_secure || has_secure_one ? SECURE_COOKIE : PLAIN_COOKIE;
    const char *token = http_request_cookie(call->request, call->cookie_name);
    if (token && !text_copy(call->token.text, sizeof call->token.text, token))
        call->token = (struct secret){0};
}

static void set_cookie(const struct api_call *call, const char *name, const char *token,
                       uint32_t lifetime_s)
{
    char cookie[COOKIE_SIZE];
    snprintf(cookie, sizeof cookie, "%s=%s; Path=/; Max-Age=%u; HttpOnly; SameSite=Strict%s", name,
             token, lifetime_s, name == SECURE_COOKIE ? "; Secure" : "");
    http_add_header(call->request, "Set-Cookie", cookie);
}

bool sessions_check(struct db *db, struct api_call *call, struct error *error)
{
    struct account account;
    const bool is_found = web_sessions_find(db, call->token.text, clock_unix_s(), &account, error);
    if (!is_found && error->kind != ERROR_NOT_FOUND)
        return false;
    if (is_found && account.god_level > 0) {
        call->actor = account;
        return true;
    }
    set_cookie(call, call->cookie_name, "", 0);
    call->refusal_status = HTTP_UNAUTHORIZED;
    return error_set_kind(error, ERROR_REFUSED, "the session has ended; log in again");
}

bool sessions_check_failures(struct api_call *call, const struct account_name *name,
                             struct error *error)
{
    const lludp_time_ms wait_ms =
        failures_wait_ms(call->admin->failures, call->ip, name, clock_now_ms());
    if (wait_ms == 0)
        return true;
    call->refusal_status = HTTP_TOO_MANY_REQUESTS;
    return error_set_kind(error, ERROR_REFUSED, "too many attempts; try again in %" PRIu64 " s",
                          (wait_ms + MS_PER_S - 1) / MS_PER_S);
}

/* Fills in the actor from the input's name and password, and gives the stored form of that. */
static bool authenticate(struct db *db, struct api_call *call, struct password_hash *stored,
                         struct error *error)
{
    const char *name_text, *password;
    if (!api_text(call, "name", SIZE_MAX, &name_text, error) ||
        !api_text(call, "password", SIZE_MAX, &password, error))
        return false;
    struct account_name name = {0};
    const bool is_name = account_name_parse(name_text, &name, error);
    if (!is_name)
        name = (struct account_name){0};
    if (!sessions_check_failures(call, &name, error) ||
        !web_sessions_read_password(db, &name, stored, error))
        return false;
    const struct password_digest digest = password_digest_of(password);
    struct account account = {0};
    if (accounts_authenticate(db, is_name ? &name : NULL, &digest, &account, error)) {
        failures_forgive(call->admin->failures, call->ip, &name);
        call->actor = account;
        return true;
    }
    if (error->kind != ERROR_REFUSED)
        return false;
    failures_add(call->admin->failures, call->ip, &name, clock_now_ms());
    const char *cause =
        account.is_disabled ? "the account is disabled" : "the name or the password is wrong";
    log_info("refused %s on the web page: %s", address_format_ip(call->ip).text, cause);
    call->refusal_status = HTTP_FORBIDDEN;
    return error_set_kind(error, ERROR_REFUSED, "%s", cause);
}

struct opening {
    struct api_call *call;
    struct web_session session;
};

static bool store_session(struct db *db, void *context, struct error *error)
{
    const struct opening *opening = context;
    return web_sessions_begin(db, &opening->session, error) &&
           api_audit(db, &opening->call->actor, NULL, error, "logged in to the web page from %s",
                     address_format_ip(opening->call->ip).text);
}

bool sessions_begin(struct db *db, struct api_call *call, struct error *error)
{
    const uint32_t lifetime_s = call->admin->settings.session_timeout_s;
    struct opening opening = {call, {.token = secret_draw()}};
    if (!authenticate(db, call, &opening.session.password, error))
        return false;
    if (call->actor.god_level == 0) {
        call->refusal_status = HTTP_FORBIDDEN;
        return error_set_kind(error, ERROR_REFUSED, "that account is not an admin's");
    }
    opening.session.account_id = call->actor.id;
    opening.session.expires_unix_s = clock_unix_s() + lifetime_s;
    if (!db_transaction(db, store_session, &opening, error))
        return false;
    call->token = opening.session.token;
    set_cookie(call, call->is_secure ? SECURE_COOKIE : PLAIN_COOKIE, call->token.text, lifetime_s);
    return sessions_show(db, call, error);
}

bool sessions_show(struct db *db, struct api_call *call, struct error *error)
{
    (void)db, (void)error;
    const struct account *actor = &call->actor;
    return api_answer(call, json_pack("{so so ss}", "id", json_of_id(actor->id), "name",
                                      json_of_name(actor->name.first, actor->name.last),
                                      "csrf_token", csrf_token_of(&call->token).text));
}

bool sessions_end(struct db *db, struct api_call *call, struct error *error)
{
    set_cookie(call, call->cookie_name, "", 0);
    return web_sessions_end(db, call->token.text, error);
}

struct password_change {
    const struct account *account;
    struct password_hash from, to;
};

static bool store_password(struct db *db, void *context, struct error *error)
{
    const struct password_change *change = context;
    struct password_hash present;
    return web_sessions_read_password(db, &change->account->name, &present, error) &&
           (strcmp(present.text, change->from.text) == 0 ||
            error_set_kind(error, ERROR_REFUSED, "the password has just been changed")) &&
           accounts_set_password(db, change->account->id, &change->to, error);
}

bool sessions_change_password(struct db *db, struct api_call *call, struct error *error)
{
    struct password_change change = {.account = &call->actor};
    if (!authenticate(db, call, &change.from, error) ||
        !accounts_hash_new_password(call, "new_password", &change.to, error) ||
        !db_transaction(db, store_password, &change, error))
        return false;
    log_info("%s %s changed their password from %s", call->actor.name.first, call->actor.name.last,
             address_format_ip(call->ip).text);
    return true;
}
