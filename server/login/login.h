/* The grid's front door: /get_grid_info, and XML-RPC and LLSD logins on /. */
#pragma once

#include "base/error.h"
#include "http/server.h"
#include "login/reach.h"

/* The web pages that /get_grid_info names. */
#define LOGIN_SPLASH_PATH "/welcome"
#define LOGIN_SIGN_UP_PATH "/sign-up"
#define LOGIN_PASSWORD_PATH "/password"

struct failures;
struct grid;
struct login;

struct login_config {
    struct grid *grid;
    uint32_t listen_ip; /* 0 for every interface */
    const char *grid_name;
    const char *welcome_message; /* NULL for one made of the name */
    /* The name or IPv4 address by which clients beyond the local network reach this server, or
     * NULL. */
    const char *public_host;
    struct url_rules urls; /* its text must outlast the login */
};

enum login_outcome {
    LOGIN_FAILED, /* the server was busy, stopping or at fault */
    LOGIN_ADMITTED,
    LOGIN_WRONG_PASSWORD,
    LOGIN_RATE_LIMITED,
    LOGIN_REFUSED, /* by every region that was asked */
    LOGIN_OUTCOME_COUNT,
};

struct login_figures {
    uint64_t outcomes[LOGIN_OUTCOME_COUNT];
    uint64_t in_progress;
};

/* Copies the configuration, resolves the public host (which may block), and adds the routes to
 * `http`, which has not started yet. Logins are open from the moment that it starts. */
struct login *login_create(const struct login_config *config, struct http_server *http,
                           struct error *error);

/* Before the HTTP server starts: has viewers link to the web pages. */
void login_link_pages(struct login *login, bool with_sign_up);
/* For whatever else checks passwords, so that guesses there and here add up. */
struct failures *login_failures(struct login *login);

/* From any thread. */
struct login_figures login_figures(struct login *login);
/* In a handler: this server as that client reaches it. */
struct reach login_reach(const struct login *login, const struct http_request *request);

/* After the HTTP server has stopped and before the regions do: waits for the logins in progress. */
void login_destroy(struct login *login);
