/* The table of calls, and their way from the HTTP thread through a job to the reply.
 *
 * Another site cannot make a call that changes anything: it needs a content type that no form can
 * send and no script may without a preflight, which is refused, and with a session also its CSRF
 * token. */
#include <sodium.h>
#include <stdlib.h>
#include <strings.h>

#include "admin/handlers.h"
#include "admin/pages.h"
#include "admin/transfers.h"
#include "base/address.h"
#include "base/log.h"
#include "base/text.h"
#include "host/host.h"
#include "login/login.h"

#define API_PATH "/api/"

enum { MAX_BODY_BYTES = 8 << 10, MAX_WAITING_CALLS = 64, MAX_DIGITS = 15, SEGMENT_SIZE = 40 };

enum access { PUBLIC, ADMINS };

struct endpoint {
    enum http_method method;
    const char *path; /* in it @ stands for an id, and # for a number */
    enum access access;
    enum grid_queue queue; /* on GRID_COMMITS, the whole call is one transaction */
    api_handler *handle;
};

static const struct endpoint ENDPOINTS[] = {
    {HTTP_GET, "world", PUBLIC, GRID_READS, world_show_publicly},
    {HTTP_POST, "sign-up", PUBLIC, GRID_HASHING, accounts_sign_up},
    {HTTP_POST, "password", PUBLIC, GRID_HASHING, sessions_change_password},
    {HTTP_POST, "session", PUBLIC, GRID_HASHING, sessions_begin},
    {HTTP_GET, "session", ADMINS, GRID_READS, sessions_show},
    {HTTP_DELETE, "session", ADMINS, GRID_COMMITS, sessions_end},
    {HTTP_GET, "admin/world", ADMINS, GRID_READS, world_show},
    {HTTP_GET, "admin/figures", ADMINS, GRID_READS, figures_show},
    {HTTP_GET, "admin/people", ADMINS, GRID_READS, people_show},
    {HTTP_POST, "admin/broadcast", ADMINS, GRID_COMMITS, people_broadcast},
    {HTTP_GET, "admin/accounts", ADMINS, GRID_READS, accounts_show},
    {HTTP_POST, "admin/accounts", ADMINS, GRID_HASHING, accounts_add},
    {HTTP_POST, "admin/accounts/@/password", ADMINS, GRID_HASHING, accounts_reset_password},
    {HTTP_POST, "admin/accounts/@/kick", ADMINS, GRID_COMMITS, people_kick},
    {HTTP_POST, "admin/accounts/@/ban", ADMINS, GRID_COMMITS, people_ban},
    {HTTP_POST, "admin/accounts/@/unban", ADMINS, GRID_COMMITS, people_unban},
    {HTTP_GET, "admin/invitations", ADMINS, GRID_READS, invitations_show},
    {HTTP_POST, "admin/invitations", ADMINS, GRID_COMMITS, invitations_issue},
    {HTTP_DELETE, "admin/invitations/@", ADMINS, GRID_COMMITS, invitations_delete},
    {HTTP_GET, "admin/audit", ADMINS, GRID_READS, records_show_audit},
    {HTTP_GET, "admin/reports", ADMINS, GRID_READS, records_show_reports},
    {HTTP_GET, "admin/reports/#/screenshot", ADMINS, GRID_HASHING, records_show_screenshot},
    {HTTP_DELETE, "admin/reports/#", ADMINS, GRID_COMMITS, records_delete_report},
    {HTTP_GET, "admin/transfers", ADMINS, GRID_READS, archives_show},
    {HTTP_POST, "admin/transfers", ADMINS, GRID_READS, archives_order},
    {HTTP_DELETE, "admin/transfers/@", ADMINS, GRID_READS, archives_dismiss},
    {HTTP_PUT, "admin/transfers/@/file", ADMINS, GRID_READS, archives_take_piece},
    {HTTP_GET, "admin/transfers/@/file", ADMINS, GRID_READS, archives_give_file},
};

static bool refuse(struct api_call *call, enum http_status status, const char *text,
                   struct error *error)
{
    call->refusal_status = status;
    return error_set_kind(error, ERROR_REFUSED, "%s", text);
}

static bool parse_number(const char *text, int64_t *number)
{
    *number = strtoll(text, NULL, 10);
    return *text && strlen(text) <= MAX_DIGITS && !text[strspn(text, "0123456789")];
}

static bool path_matches(const char *pattern, const char *path, struct api_call *call)
{
    for (; *pattern; pattern++) {
        if (*pattern != '@' && *pattern != '#') {
            if (*pattern != *path++)
                return false;
            continue;
        }
        char segment[SEGMENT_SIZE] = "";
        const size_t length = strcspn(path, "/");
        if (length < sizeof segment)
            memcpy(segment, path, length);
        if (*pattern == '@' ? !lludp_uuid_parse(path, length, &call->id)
                            : !parse_number(segment, &call->number))
            return false;
        path += length;
    }
    return !*path;
}

static const struct endpoint *find_endpoint(struct api_call *call)
{
    const char *path = http_request_path(call->request) + strlen(API_PATH);
    for (size_t i = 0; i < sizeof ENDPOINTS / sizeof ENDPOINTS[0]; i++) {
        if (ENDPOINTS[i].method == http_request_method(call->request) &&
            path_matches(ENDPOINTS[i].path, path, call))
            return &ENDPOINTS[i];
    }
    return NULL;
}

static bool check_sender(struct api_call *call, struct error *error)
{
    static const char JSON[] = "application/json";
    const struct endpoint *endpoint = call->endpoint;
    if (endpoint->access == ADMINS && !*call->token.text)
        return refuse(call, HTTP_UNAUTHORIZED, "log in first", error);
    if (endpoint->method == HTTP_GET)
        return true;
    const char *site = http_request_header(call->request, "Sec-Fetch-Site");
    if (site && strcmp(site, "same-origin") != 0)
        return refuse(call, HTTP_FORBIDDEN, "the request came from another site", error);
    if (endpoint->access == ADMINS &&
        !sessions_is_csrf_token(call, http_request_header(call->request, "X-CSRF-Token")))
        return refuse(call, HTTP_FORBIDDEN, "the CSRF token is wrong; load the page again", error);
    const char *type = http_request_header(call->request, "Content-Type");
    return endpoint->method != HTTP_POST || (type && strncasecmp(type, JSON, strlen(JSON)) == 0) ||
           refuse(call, HTTP_BAD_REQUEST, "the content type must be application/json", error);
}

/* A job cannot look at its request, so the arguments that any handler knows are copied. */
static bool read_query(struct api_call *call, struct error *error)
{
    static const struct {
        const char *name;
        bool is_number;
    } ARGUMENTS[] = {{"search", false}, {"from", true}, {"offset", true}, {"links", true}};
    call->input = json_object();
    for (size_t i = 0; i < sizeof ARGUMENTS / sizeof ARGUMENTS[0]; i++) {
        const char *name = ARGUMENTS[i].name, *text = http_request_query(call->request, name);
        int64_t number;
        if (text && json_object_set_new(call->input, name,
                                        ARGUMENTS[i].is_number && parse_number(text, &number)
                                            ? json_integer(number)
                                            : json_string(text)) != 0)
            return error_set_kind(error, ERROR_REFUSED, "\"%s\" is not UTF-8", name);
    }
    return true;
}

/* In the job, to keep parsing off the HTTP thread. */
static bool read_body(struct api_call *call, struct error *error)
{
    if (call->endpoint->method != HTTP_POST)
        return true;
    json_decref(call->input);
    call->input = json_loadb((const char *)call->bytes, call->size, JSON_REJECT_DUPLICATES, NULL);
    if (call->bytes)
        sodium_memzero(call->bytes, call->size);
    return json_is_object(call->input) ||
           error_set_kind(error, ERROR_REFUSED, "the body must be a JSON object");
}

static void reply_with_error(const struct api_call *call, const struct error *error)
{
    static const enum http_status STATUSES[] = {[ERROR_FAILED] = HTTP_INTERNAL_ERROR,
                                                [ERROR_NOT_FOUND] = HTTP_NOT_FOUND,
                                                [ERROR_REFUSED] = HTTP_BAD_REQUEST,
                                                [ERROR_BUSY] = HTTP_UNAVAILABLE};
    const char *text = error->text;
    if (error->kind == ERROR_FAILED)
        log_error("a call of the web page from %s failed: %s", address_format_ip(call->ip).text,
                  text);
    /* The database's own words are for the operator. */
    const bool is_admin = call->actor.god_level > 0 && call->endpoint->access == ADMINS;
    if (error->kind == ERROR_FAILED && !is_admin)
        text = "the server could not do that; its log says why";
    else if (error->kind == ERROR_BUSY && !is_admin)
        text = "the server is busy; try again";
    api_reply_refusal(call->request,
                      call->refusal_status ? call->refusal_status : STATUSES[error->kind], text);
}

/* `error` is NULL after a success. */
static void finish(struct api_call *call, const struct error *error)
{
    if (call->request && error)
        reply_with_error(call, error);
    else if (call->request && call->is_output_spoilt)
        api_reply(call->request, HTTP_OK, NULL);
    else if (call->request)
        api_reply(call->request, HTTP_OK, call->output ? json_incref(call->output) : json_object());
    json_decref(call->input);
    json_decref(call->output);
    free(call->bytes);
    sodium_memzero(call, sizeof *call);
    free(call);
}

static bool perform(struct db *db, void *context, struct error *error)
{
    struct api_call *call = context;
    return (call->endpoint->access == PUBLIC || sessions_check(db, call, error)) &&
           call->endpoint->handle(db, call, error);
}

static atomic_uint *waiting_like(const struct api_call *call)
{
    return &call->admin->waiting_calls[call->endpoint->queue][call->endpoint->access];
}

static void run(struct db *db, void *context)
{
    struct api_call *call = context;
    struct error error;
    const bool is_done = read_body(call, &error) && (call->endpoint->queue == GRID_COMMITS
                                                         ? db_transaction(db, perform, call, &error)
                                                         : perform(db, call, &error));
    --*waiting_like(call);
    finish(call, is_done ? NULL : &error);
}

static bool submit(struct api_call *call, struct error *error)
{
    call->size = http_request_body(call->request).size;
    call->bytes = http_request_take_body(call->request);
    if (++*waiting_like(call) <= MAX_WAITING_CALLS &&
        grid_submit(call->admin->grid, call->endpoint->queue, run, call))
        return true;
    --*waiting_like(call);
    return error_set_kind(error, ERROR_BUSY, "the server is busy; try again");
}

static void handle(struct http_request *request, void *context)
{
    struct admin *admin = context;
    pages_guard(request);
    struct api_call *call = malloc(sizeof *call);
    if (!call) {
        http_reply_text(request, HTTP_UNAVAILABLE, "the server is out of memory");
        return;
    }
    *call = (struct api_call){.admin = admin, .request = request};
    call->ip = http_request_peer(request).ip;
    text_copy(call->base_url, sizeof call->base_url,
              login_reach(host_login(admin->host), request).base_url);
    sessions_read_request(call);
    call->endpoint = find_endpoint(call);
    struct error error;
    if (!call->endpoint)
        error_set_kind(&error, ERROR_NOT_FOUND, "there is no such call");
    else if (check_sender(call, &error) && read_query(call, &error) && submit(call, &error))
        return;
    finish(call, &error);
}

static size_t body_limit(const struct http_request *request, void *context)
{
    (void)context;
    return http_request_method(request) == HTTP_PUT ? TRANSFER_MAX_PIECE_BYTES : MAX_BODY_BYTES;
}

bool api_add_routes(struct admin *admin, struct http_server *http, struct error *error)
{
    const struct http_route route = {API_PATH "*", HTTP_GET | HTTP_POST | HTTP_PUT | HTTP_DELETE,
                                     .body_limit = body_limit, .handle = handle, .context = admin};
    return http_server_add_route(http, &route, error);
}
