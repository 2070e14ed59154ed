/* skerry serve: starts a host, waits for a signal, and stops it. */
#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

#include "base/address.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/first_start.h"
#include "cli/serve_options.h"
#include "host/host.h"

enum { OPTION_LISTEN, OPTION_PUBLIC_HOST, OPTION_MAX_AGENTS };

/* In the order of creation. */
struct server {
    struct grid *grid;
    struct host *host;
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

static bool start(struct server *server, const struct call *call,
                  const struct serve_options *options, struct error *error)
{
    if (!can_listen(options->listen, SOCK_STREAM, error) ||
        !can_listen(options->listen, SOCK_DGRAM, error))
        return false;
    server->grid = command_open_grid(call, error);
    if (!server->grid || !first_start_create_admin(grid_db(server->grid), stdout, error))
        return false;
    const struct host_config config = {
        .listen = options->listen,
        .public_host = options->public_host[0] ? options->public_host : NULL,
        .max_agents = options->max_agents,
        .economy = options->economy,
        .frontend = options->frontend,
    };
    server->host = host_create(server->grid, &config, error);
    return server->host && host_start(server->host, error);
}

/* Also after a start that failed part of the way. False if the last save failed. */
static bool stop(struct server *server, struct error *error)
{
    const bool is_saved = !server->host || host_stop(server->host, error);
    host_destroy(server->host);
    grid_close(server->grid);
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
    log_set_format(options->log_format);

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
    struct serve_options options = *call->settings;
    struct error error;
    for (size_t i = 0; i < sizeof KEYS / sizeof KEYS[0]; i++) {
        if (call->options[i] && !serve_options_set(&options, KEYS[i], call->options[i], &error))
            return command_wrong_call(call, "--%s: %s", call->command->options[i].name, error.text);
    }
    return serve_options_complete(&options, &error) ? serve(call, &options) : command_fail(&error);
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
        },
    .run = run,
};
