/* skerry serve: starts a host, waits for a signal, and stops it. */
#include <netinet/in.h>
#include <signal.h>

#include "admin/metrics.h"
#include "base/address.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/first_start.h"
#include "cli/serve_call.h"
#include "host/host.h"
#include "http/certificate.h"

/* In the order of creation. */
struct server {
    struct reach directions; /* for people who are not on this machine, if it can tell */
    struct certificate *certificate;
    struct grid *grid;
    struct host *host;
    struct admin *admin;
    struct metrics metrics;
};

static bool can_listen(lludp_address address, int type, struct error *error)
{
    const int failure = address_try_port(address, type);
    return !failure ||
           address_bind_error(type == SOCK_STREAM ? "TCP" : "UDP", address, failure, error);
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static struct url_rules url_rules_of(const struct serve_options *options)
{
    return (struct url_rules){unless_empty(options->public_url),
                              options->tls_certificate[0] ? (uint16_t)options->https_port : 0,
                              options->require_https};
}

static struct reach directions_of(const struct serve_options *options)
{
    struct public_host host = {.urls = url_rules_of(options)};
    text_copy(host.name, sizeof host.name, options->public_host);
    lludp_address local = options->listen;
    if (local.ip == INADDR_ANY)
        local.ip = INADDR_LOOPBACK;
    return reach_by(&host, true, true, local);
}

static struct certificate *load_certificate(const struct serve_options *options,
                                            struct error *error)
{
    /* Behind a proxy, the public name is the proxy's to prove. */
    return certificate_load(options->tls_certificate, options->tls_key,
                            options->public_url[0] ? "" : options->public_host, error);
}

static bool prepare_https(struct server *server, const struct serve_options *options,
                          struct error *error)
{
    if (!options->tls_certificate[0])
        return true;
    const lludp_address address = {options->listen.ip, (uint16_t)options->https_port};
    if (!can_listen(address, SOCK_STREAM, error))
        return error_set(error, "port %u is in use or not allowed; set another https_port",
                         address.port);
    server->certificate = load_certificate(options, error);
    return server->certificate != NULL;
}

static void renew_certificate(struct server *server, const struct serve_options *options)
{
    if (!server->certificate) {
        log_info("SIGHUP has only the certificate read again, and there is none; restart to "
                 "change settings");
        return;
    }
    struct error error;
    struct certificate *renewed = load_certificate(options, &error);
    if (!renewed) {
        log_error("%s; still using the earlier certificate", error.text);
        return;
    }
    http_server_renew_certificate(host_http(server->host), renewed);
    certificate_release(server->certificate);
    server->certificate = renewed;
    log_info("read the certificate in %s again", options->tls_certificate);
}

static bool start(struct server *server, const struct call *call,
                  const struct serve_options *options, struct error *error)
{
    /* Asked first, so that a start that must fail uses up no first password. On PostgreSQL the UDP
     * port may be that of another server's region. */
    if (!can_listen(options->listen, SOCK_STREAM, error) ||
        (!call->database_url && !can_listen(options->listen, SOCK_DGRAM, error)) ||
        !prepare_https(server, options, error))
        return false;
    server->grid = command_open_grid(call, error);
    if (!server->grid || !first_start_create_admin(grid_db(server->grid), stdout, error))
        return false;
    const struct host_config config = {
        .listen = options->listen,
        .public_host = unless_empty(options->public_host),
        .grid_name = options->grid_name,
        .welcome_message = unless_empty(options->welcome_message),
        .http = {.proxies = {options->trusted_proxies, .may_exist = options->public_url[0] != '\0'},
                 .certificate = server->certificate,
                 .https_port = (uint16_t)options->https_port,
                 .required_url = options->require_https ? server->directions.base_url : NULL},
        .urls = url_rules_of(options),
        .max_agents = options->max_agents,
        .regions = options->regions,
        .stands_in = options->stand_in,
        .max_regions = options->max_regions,
        .lease_ms = options->lease_ms,
        .last_udp_port = options->last_udp_port ? (uint16_t)options->last_udp_port : UINT16_MAX,
        .economy = options->economy,
        .frontend = options->frontend,
    };
    server->host = host_create(server->grid, &config, error);
    if (server->host)
        server->admin =
            admin_create(server->grid, server->host, options->grid_name, &options->web, error);
    server->metrics = (struct metrics){
        .host = server->host, .grid = server->grid, .token = options->metrics_token};
    return server->admin && metrics_add_route(&server->metrics, error) &&
           host_start(server->host, error);
}

/* Also after a start that failed part of the way. False if the last save failed. */
static bool stop(struct server *server, struct error *error)
{
    const bool is_saved = !server->host || host_stop(server->host, error);
    admin_destroy(server->admin);
    host_destroy(server->host);
    grid_close(server->grid);
    certificate_release(server->certificate);
    return is_saved;
}

static enum exit_status serve(const struct call *call, const struct serve_options *options)
{
    /* Every thread inherits the mask, so these signals reach only the wait below. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    memory_share_heaps();
    log_set_level(options->log_level);
    log_set_format(options->log_format);

    struct server server = {.directions = directions_of(options)};
    struct error error;
    enum exit_status status = EXIT_OK;
    if (start(&server, call, options, &error)) {
        log_info("Skerry " SKERRY_VERSION " is listening on %s",
                 address_format(options->listen).text);
        first_start_print_directions(stdout, server.directions.base_url);
        int number = 0;
        while (sigwait(&signals, &number) == 0 && number == SIGHUP)
            renew_certificate(&server, options);
        log_info("stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    } else {
        status = command_fail(&error);
    }
    return stop(&server, &error) ? status : command_fail(&error);
}

static enum exit_status run(const struct call *call)
{
    struct serve_options options;
    const enum exit_status status = serve_call_read(call, &options);
    return status == EXIT_OK ? serve(call, &options) : status;
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Run the server until SIGINT or SIGTERM",
    .options =
        {
            SERVE_CALL_ADDRESS_OPTIONS,
            {"max-agents", "N", "overrides the region's own limit"},
            {"regions", "NAMES", "those to run, with commas between (default all)"},
        },
    .run = run,
};
