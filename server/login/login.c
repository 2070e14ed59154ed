/* The routes of the front door. What follows a well-formed login request is in attempt.c. */
#include "login/login.h"

#include "base/clock.h"
#include "base/text.h"
#include "grid/grid.h"
#include "grid/post.h"
#include "login/attempt.h"
#include "login/money_helper.h"

#include <lludp/xmlrpc.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LOGIN_BODY_BYTES = 32 << 10, /* Firestorm's has 3 kB */
    MAX_GRID_NAME_BYTES = 127,
    FAULT_NO_SUCH_METHOD = -32601,
};

struct reach login_reach(const struct login *login, const struct http_request *request)
{
    const struct approach approach = {
        .peer = http_request_peer(request),
        .local = {http_request_local(request).ip, login->http_port},
        .host_header = http_request_header(request, "Host"),
        .is_proxied = http_request_is_proxied(request),
        .is_secure = http_request_is_secure(request),
        .is_local = http_request_is_local(request),
    };
    return reach_choose(&login->public_host, &approach);
}

static void reply_xml(struct http_request *request, bool written, char *body, size_t size)
{
    if (written) {
        http_reply(request, HTTP_OK, HTTP_TYPE_XML, body, size);
    } else {
        free(body);
        http_reply_text(request, HTTP_UNAVAILABLE, "the server is out of memory");
    }
}

static void reply_no_such_method(struct http_request *request)
{
    char *body = NULL;
    size_t size = 0;
    lludp_status status = lludp_xmlrpc_format_fault(
        FAULT_NO_SUCH_METHOD, "the only method here is login_to_simulator", &body, &size);
    reply_xml(request, status == LLUDP_OK, body, size);
}

/* The body's root element tells the protocol. Clients label it carelessly. */
static void handle_login(struct http_request *request, void *context)
{
    struct login *login = context;
    lludp_llsd *body = NULL;
    const lludp_llsd *members = NULL;
    bool is_call = lludp_xmlrpc_parse_call(http_request_body(request), &body) == LLUDP_OK;
    if (is_call)
        members = lludp_llsd_at(lludp_llsd_get(body, "params"), 0);
    else if (lludp_llsd_parse(LLUDP_LLSD_AS_XML, http_request_body(request), &body) == LLUDP_OK)
        members = body;

    const char *method = lludp_llsd_as_string(lludp_llsd_get(body, "method"));
    if (is_call && strcmp(method, "login_to_simulator") != 0) {
        reply_no_such_method(request);
    } else if (lludp_llsd_type_of(members) != LLUDP_LLSD_MAP) {
        http_reply_text(request, HTTP_BAD_REQUEST,
                        "the body must be an XML-RPC call with one struct, or an LLSD map");
    } else {
        struct reach reach = login_reach(login, request);
        attempt_start(login, request, is_call ? LOGIN_XMLRPC : LOGIN_LLSD, members, &reach);
    }
    lludp_llsd_free(body);
}

static void print_element(FILE *out, const char *name, const char *text)
{
    fprintf(out, "  <%s>", name);
    for (; *text; text++) {
        if (strchr("<>&", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
    fprintf(out, "</%s>\n", name);
}

/* Viewers use the nickname in the names of files. */
static void make_nickname(char *nickname, size_t size, const char *grid_name)
{
    text_fold(nickname, size, grid_name);
    for (char *next = nickname; *next; next++) {
        if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789", *next))
            *next = '_';
    }
}

static void print_link(FILE *out, const char *name, const struct reach *reach, const char *path)
{
    char url[2 * SESSION_URL_SIZE];
    snprintf(url, sizeof url, "%s%s", reach->base_url, path);
    print_element(out, name, url);
}

static void handle_grid_info(struct http_request *request, void *context)
{
    const struct login *login = context;
    struct reach reach = login_reach(login, request);
    char nickname[MAX_GRID_NAME_BYTES + 1];
    make_nickname(nickname, sizeof nickname, login->config.grid_name);

    char *body = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&body, &size);
    if (out) {
        fputs("<gridinfo>\n", out);
        print_link(out, "login", &reach, "/");
        print_element(out, "gridname", login->config.grid_name);
        print_element(out, "gridnick", nickname);
        print_link(out, "map-server-url", &reach, "/");
        print_element(out, "platform", "Skerry");
        print_link(out, "economy", &reach, MONEY_HELPER_PATH);
        if (login->links_pages) {
            print_link(out, "welcome", &reach, LOGIN_SPLASH_PATH);
            print_link(out, "about", &reach, "/");
            print_link(out, "password", &reach, LOGIN_PASSWORD_PATH);
        }
        if (login->links_sign_up)
            print_link(out, "register", &reach, LOGIN_SIGN_UP_PATH);
        fputs("</gridinfo>\n", out);
    }
    bool written = out && fclose(out) == 0;
    reply_xml(request, written, body, size);
}

static bool add_routes(struct login *login, struct http_server *http, struct error *error)
{
    const struct http_route routes[] = {
        {"/", HTTP_POST, MAX_LOGIN_BODY_BYTES, .handle = handle_login, .context = login},
        {"/get_grid_info", HTTP_GET, .handle = handle_grid_info, .context = login,
         .allows_plain = true},
    };
    for (size_t i = 0; i < sizeof routes / sizeof routes[0]; i++) {
        if (!http_server_add_route(http, &routes[i], error))
            return false;
    }
    return money_helper_add_routes(http, error);
}

static bool configure(struct login *login, const struct login_config *config, struct error *error)
{
    const char *name = config->grid_name;
    if (!*name || strlen(name) > MAX_GRID_NAME_BYTES || !text_is_printable(name))
        return error_set(error, "the grid's name must be 1 to %d bytes of printable UTF-8",
                         MAX_GRID_NAME_BYTES);
    login->config = *config;
    login->config.grid_name = strdup(name);
    login->config.public_host = login->public_host.name;
    login->failures = failures_create();
    if (!login->config.grid_name || !login->failures)
        return error_no_memory(error);
    if (config->welcome_message)
        text_copy(login->greeting, sizeof login->greeting, config->welcome_message);
    else
        snprintf(login->greeting, sizeof login->greeting, "Welcome to %s", name);
    if (!public_host_init(&login->public_host, config->public_host, error))
        return false;
    login->public_host.urls = config->urls;
    return true;
}

/* The server that took the login may have no public host, and so have had no choice to make. */
static bool locate(struct session *session, void *context)
{
    struct login *login = context;
    struct public_host *host = &login->public_host;
    lludp_address local = {login->config.listen_ip, login->http_port};
    const bool is_public = host->name[0] && (session->is_public || host->urls.requires_https ||
                                             !address_is_private(session->login_peer.ip));
    if (is_public)
        public_host_refresh(host, clock_now_ms());
    else if (!local.ip && !reach_find_local_ip(session->login_peer.ip, &local.ip))
        return false;
    const bool is_secure = strncmp(session->base_url, "https:", strlen("https:")) == 0;
    const struct reach reach = reach_by(host, is_public, is_secure, local);
    session->sim_address.ip = reach.ip;
    text_copy(session->base_url, sizeof session->base_url, reach.base_url);
    return true;
}

struct login *login_create(const struct login_config *config, struct http_server *http,
                           struct error *error)
{
    struct login *login = calloc(1, sizeof *login);
    if (!login) {
        error_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&login->lock, NULL);
    pthread_cond_init(&login->all_done, NULL);
    login->http_port = http_server_port(http);
    if (configure(login, config, error) && add_routes(login, http, error)) {
        grid_set_locator(config->grid, locate, login);
        return login;
    }
    login_destroy(login);
    return NULL;
}

struct login_figures login_figures(struct login *login)
{
    pthread_mutex_lock(&login->lock);
    struct login_figures figures = {.in_progress = login->attempt_count};
    memcpy(figures.outcomes, login->outcomes, sizeof figures.outcomes);
    pthread_mutex_unlock(&login->lock);
    return figures;
}

void login_link_pages(struct login *login, bool with_sign_up)
{
    login->links_pages = true;
    login->links_sign_up = with_sign_up;
}

struct failures *login_failures(struct login *login)
{
    return login->failures;
}

void login_destroy(struct login *login)
{
    if (!login)
        return;
    login->closing = true;
    grid_set_locator(login->config.grid, NULL, NULL);
    post_give_up(grid_post(login->config.grid), login);
    pthread_mutex_lock(&login->lock);
    while (login->attempt_count > 0)
        pthread_cond_wait(&login->all_done, &login->lock);
    pthread_mutex_unlock(&login->lock);

    pthread_cond_destroy(&login->all_done);
    pthread_mutex_destroy(&login->lock);
    failures_destroy(login->failures);
    free((void *)login->config.grid_name);
    free(login);
}
