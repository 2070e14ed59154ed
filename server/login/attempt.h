/* One login, from its parsed request to its reply. */
#pragma once

#include "login/failures.h"
#include "login/login.h"
#include "login/reach.h"

#include <pthread.h>

enum { LOGIN_GREETING_SIZE = 256 };

struct login {
    struct login_config config; /* owns its grid name */
    char greeting[LOGIN_GREETING_SIZE];
    uint16_t http_port;
    struct public_host public_host;
    struct failures *failures;
    bool links_pages, links_sign_up;

    pthread_mutex_t lock;
    pthread_cond_t all_done;
    size_t attempt_count;
    uint64_t outcomes[LOGIN_OUTCOME_COUNT];
    atomic_bool closing;
};

enum login_protocol { LOGIN_XMLRPC, LOGIN_LLSD };

/* On the HTTP thread. Takes over the duty to reply. */
void attempt_start(struct login *login, struct http_request *request, enum login_protocol protocol,
                   const lludp_llsd *members, const struct reach *reach);
