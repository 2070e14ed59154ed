/* What a login request says: who, and where to. */
#pragma once

#include "grid/accounts.h"
#include "grid/regions.h"

#include <lludp/llsd.h>

enum login_start { LOGIN_START_LAST, LOGIN_START_HOME, LOGIN_START_NAMED };

enum { LOGIN_VIEWER_SIZE = 96 };

struct login_form {
    bool has_name; /* false if no account could have the name given */
    struct account_name name;
    struct password_digest digest;
    enum login_start start;
    char region_name[REGIONS_NAME_SIZE]; /* folded */
    bool has_position;
    lludp_vec3 position;
    char viewer[LOGIN_VIEWER_SIZE]; /* its channel and version, for the log */
};

/* Members that are missing or make no sense give a form that will be refused, or a default. */
void login_form_read(const lludp_llsd *members, struct login_form *form);
