/* Where a login leads, given what it asked for and what the account remembers. */
#pragma once

#include "login/form.h"
#include "login/login.h"
#include "region/region.h"

struct destination {
    struct region *region;
    enum region_start start;
    lludp_vec3 position, look_at;
    /* The reply's `start_location`. "safe" makes the viewer say that its user was moved. */
    const char *label;
};

struct destination destination_of(const struct login_config *config, const struct login_form *form,
                                  const struct account *account);

/* The account's home, or the middle of the first region if it has none that is running. */
struct destination destination_home(const struct login_config *config,
                                    const struct account *account);
