/* skerry serve: puts the server's parts together, waits for a signal, and takes them apart. */
#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/address.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/first_start.h"
#include "cli/serve_options.h"
#include "login/login.h"
#include "region/runner.h"
#include "viewer/capabilities.h"
#include "viewer/map_server.h"
#include "world/chat.h"

enum { OPTION_LISTEN, OPTION_PUBLIC_HOST, OPTION_MAX_AGENTS, OPTION_CONFIG };

enum {
    SPARE_DESCRIPTORS = 128, /* for all but HTTP connections */
    SPARE_SESSIONS = 1024,   /* logins that the region has yet to admit or refuse */
};

/* In the order of creation. */
struct server {
    struct grid *grid;
    struct region *region;
    struct presence *presence;
    struct event_queues *events;
    struct frontend *frontend;
    struct http_server *http;
    struct capabilities *capabilities;
    struct map_server map;
    struct login *login;
};

/* Asked before anything else, so that a start that must fail uses up no first password. */
static bool can_listen(lludp_address address, int type, struct error *error)
{
    const struct sockaddr_in name = {
        .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {htonl(address.ip)}};
    const int reuse = type == SOCK_STREAM; /* the last server's connections may linger */
    int descriptor = socket(AF_INET, type, 0);
    bool is_free = descriptor >= 0 &&
                   setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
                   bind(descriptor, (const struct sockaddr *)&name, sizeof name) == 0;
    if (!is_free)
        address_bind_error(type == SOCK_STREAM ? "TCP" : "UDP", address, errno, error);
    if (descriptor >= 0)
        close(descriptor);
    return is_free;
}

/* Raises the descriptor limit, and returns how many HTTP connections fit under it. */
static unsigned make_room_for_connections(uint32_t max_agents)
{
    unsigned connections = http_connections_for_agents(max_agents);
    rlim_t needed = (rlim_t)connections + SPARE_DESCRIPTORS;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
        return connections;
    struct rlimit raised = {needed < limit.rlim_max ? needed : limit.rlim_max, limit.rlim_max};
    rlim_t granted = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
    if (granted == needed)
        return connections;
    log_warning("%u agents may need %ju open files, but only %ju are allowed; raise the hard "
                "limit (ulimit -Hn) or lower --max-agents",
                max_agents, (uintmax_t)needed, (uintmax_t)granted);
    return (unsigned)(granted / 2 > SPARE_DESCRIPTORS ? granted - SPARE_DESCRIPTORS : granted / 2);
}

static bool open_region(struct server *server, const struct serve_options *options,
                        struct error *error)
{
    struct db *db = grid_db(server->grid);
    struct region_config config = {
        .grid = server->grid, .address = options->listen, .max_agents = options->max_agents};
    if (!first_start_create_admin(db, stdout, error) ||
        !regions_find_default(db, &config.record, error))
        return false;
    server->region = region_create(&config, error);
    /* Only now, so that a second server, which is refused the region, changes no terms. */
    if (!server->region || !economy_store(db, &options->economy, error))
        return false;

    server->presence = presence_create((size_t)region_capacity(server->region) + SPARE_SESSIONS);
    server->events = server->presence ? event_queues_create(server->presence, 0) : NULL;
    if (!server->events)
        return error_no_memory(error);
    server->frontend = frontend_create(server->region, server->events, &options->frontend, error);
    return server->frontend != NULL;
}

static void on_seed(const struct session *session, uint32_t features, void *region)
{
    region_seed_answered(region, session, features);
}

static bool open_http(struct server *server, const struct serve_options *options,
                      struct error *error)
{
    const struct http_config http = {
        .address = options->listen,
        .max_connections = make_room_for_connections(region_capacity(server->region)),
    };
    server->http = http_server_create(&http, error);
    if (!server->http)
        return false;

    const struct capabilities_config capabilities = {
        .grid = server->grid,
        .region = server->region,
        .presence = server->presence,
        .events = server->events,
        .whisper_range_m = CHAT_WHISPER_RANGE_M,
        .say_range_m = CHAT_SAY_RANGE_M,
        .shout_range_m = CHAT_SHOUT_RANGE_M,
        .on_seed = on_seed,
        .context = server->region,
    };
    server->capabilities = capabilities_create(&capabilities, server->http, error);
    if (!server->capabilities || !map_server_open(&server->map, server->grid, server->http, error))
        return false;

    const struct login_config login = {
        .grid = server->grid,
        .presence = server->presence,
        .regions = &server->region,
        .region_count = 1,
        .grid_name = "Skerry",
        .public_host = options->public_host[0] ? options->public_host : NULL,
    };
    server->login = login_create(&login, server->http, error);
    return server->login != NULL;
}

static bool start(struct server *server, const struct call *call,
                  const struct serve_options *options, struct error *error)
{
    if (!can_listen(options->listen, SOCK_STREAM, error) ||
        !can_listen(options->listen, SOCK_DGRAM, error))
        return false;
    server->grid = command_open_grid(call, error);
    if (!server->grid || !open_region(server, options, error) || !open_http(server, options, error))
        return false;
    memory_return_unused();
    return region_start(server->region, server->presence, error) &&
           http_server_start(server->http, error);
}

/* Also after a start that failed part of the way. False if the last save failed. */
static bool stop(struct server *server, struct error *error)
{
    if (server->http)
        http_server_stop(server->http);
    if (server->login)
        login_destroy(server->login);
    if (server->region)
        region_stop(server->region, "The server is shutting down.");
    frontend_destroy(server->frontend);
    bool is_saved = !server->region || region_destroy(server->region, error);
    if (server->capabilities)
        capabilities_destroy(server->capabilities);
    grid_close(server->grid);
    if (server->events)
        event_queues_destroy(server->events);
    if (server->presence)
        presence_destroy(server->presence);
    http_server_destroy(server->http);
    return is_saved;
}

static void print_directions(const struct serve_options *options)
{
    lludp_address local = options->listen;
    if (local.ip == INADDR_ANY)
        local.ip = INADDR_LOOPBACK;
    struct address_text host = address_format(local);
    host.text[strcspn(host.text, ":")] = '\0';
    first_start_print_directions(stdout, options->public_host[0] ? options->public_host : host.text,
                                 local.port);
}

static enum exit_status serve(const struct call *call, const struct serve_options *options)
{
    /* Every thread inherits the mask, so these signals reach only the wait below. */
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    memory_share_heaps();
    log_set_level(options->log_level);

    struct server server = {0};
    struct error error;
    enum exit_status status = EXIT_OK;
    if (start(&server, call, options, &error)) {
        print_directions(options);
        int number;
        sigwait(&stop_signals, &number);
        log_info("stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    } else {
        status = command_fail(&error);
    }
    return stop(&server, &error) ? status : command_fail(&error);
}

static enum exit_status run(const struct call *call)
{
    static const char *const KEYS[] = {[OPTION_LISTEN] = "listen",
                                       [OPTION_PUBLIC_HOST] = "public_host",
                                       [OPTION_MAX_AGENTS] = "max_agents"};
    struct serve_options options = serve_options_defaults();
    struct error error;
    const char *path = call->options[OPTION_CONFIG];
    if (path && !serve_options_read(&options, path, &error))
        return command_fail(&error);
    for (size_t i = 0; i < sizeof KEYS / sizeof KEYS[0]; i++) {
        if (call->options[i] && !serve_options_set(&options, KEYS[i], call->options[i], &error))
            return command_wrong_call(call, "--%s: %s", call->command->options[i].name, error.text);
    }
    struct call configured = *call;
    if (!call->database_url && options.database_url[0])
        configured.database_url = options.database_url;
    return serve(&configured, &options);
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Run the server until SIGINT or SIGTERM",
    .options =
        {
            [OPTION_LISTEN] = {"listen", "HOST:PORT", "for HTTP and UDP (default 127.0.0.1:9000)"},
            [OPTION_PUBLIC_HOST] = {"public-host", "NAME",
                                    "how viewers beyond the local network reach this server"},
            [OPTION_MAX_AGENTS] = {"max-agents", "N", "overrides the region's own limit"},
            [OPTION_CONFIG] = {"config", "FILE", "further settings; these options override it"},
        },
    .run = run,
};
