/* The settings, most of which are for `serve`: defaults, then the configuration file, then the
 * command line. */
#pragma once

#include "admin/admin.h"
#include "base/address.h"
#include "base/log.h"
#include "grid/economy.h"
#include "grid/servers.h"
#include "viewer/frontend.h"

enum {
    SERVE_HOST_SIZE = 254,
    SERVE_URL_SIZE = 256,
    SERVE_PATH_SIZE = 1024,
    SERVE_NAME_SIZE = 128,
    SERVE_MESSAGE_SIZE = 256,
    SERVE_TOKEN_SIZE = 129,
};

/* A text is empty for none. */
struct serve_options {
    lludp_address listen;
    char public_host[SERVE_HOST_SIZE], public_url[SERVE_URL_SIZE];
    struct network_list trusted_proxies;
    char tls_certificate[SERVE_PATH_SIZE], tls_key[SERVE_PATH_SIZE];
    uint32_t https_port;
    bool require_https;
    char grid_name[SERVE_NAME_SIZE], welcome_message[SERVE_MESSAGE_SIZE];
    uint32_t max_agents; /* 0 for the region's own limit */
    char regions[SERVERS_WISHES_SIZE];
    bool stand_in;
    uint32_t max_regions, lease_ms;
    uint32_t last_udp_port; /* 0 for none */
    char data_folder[SERVE_PATH_SIZE], database_url[SERVE_URL_SIZE];
    enum log_level log_level;
    enum log_format log_format;
    char metrics_token[SERVE_TOKEN_SIZE];
    struct admin_settings web;
    struct economy economy;
    struct frontend_config frontend;
};

struct serve_options serve_options_defaults(void);

/* NULL past the last. Each is also in skerry.ini at the top of the tree, with its default. */
const char *serve_options_key(size_t index);
bool serve_options_is_path(const char *name);

/* `name` is a key. The error says what the value should be, and does not name the key. */
bool serve_options_set(struct serve_options *options, const char *name, const char *value,
                       struct error *error);

/* Once all are set: fills in what follows from others, and checks that they agree. */
bool serve_options_complete(struct serve_options *options, struct error *error);
