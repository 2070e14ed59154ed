/* The settings of `serve`: defaults, then the configuration file, then the command line. */
#pragma once

#include "base/log.h"
#include "grid/economy.h"
#include "viewer/frontend.h"

enum { SERVE_HOST_SIZE = 254, SERVE_URL_SIZE = 256 };

struct serve_options {
    lludp_address listen;
    char public_host[SERVE_HOST_SIZE]; /* empty for none */
    uint32_t max_agents;               /* 0 for the region's own limit */
    char database_url[SERVE_URL_SIZE]; /* empty for none */
    enum log_level log_level;
    struct economy economy;
    struct frontend_config frontend;
};

struct serve_options serve_options_defaults(void);

/* `key` is as in the file. The error says what the value should be, and does not name the key. */
bool serve_options_set(struct serve_options *options, const char *key, const char *value,
                       struct error *error);

/* The error names the file and the line. */
bool serve_options_read(struct serve_options *options, const char *path, struct error *error);
