#include "admin/admin.h"

#include <stdlib.h>

#include "admin/api.h"
#include "admin/pages.h"
#include "admin/transfers.h"
#include "host/host.h"
#include "login/login.h"

const char *sign_up_name(enum sign_up sign_up)
{
    static const char *const NAMES[SIGN_UP_COUNT] = {
        [SIGN_UP_OFF] = "off", [SIGN_UP_INVITATION] = "invitation", [SIGN_UP_OPEN] = "open"};
    return NAMES[sign_up];
}

struct admin *admin_create(struct grid *grid, struct host *host, const char *grid_name,
                           const struct admin_settings *settings, struct error *error)
{
    struct admin *admin = malloc(sizeof *admin);
    if (!admin) {
        error_no_memory(error);
        return NULL;
    }
    *admin = (struct admin){.grid = grid,
                            .host = host,
                            .grid_name = grid_name,
                            .settings = *settings,
                            .failures = login_failures(host_login(host)),
                            .transfers = transfers_create(grid, error)};
    login_link_pages(host_login(host), settings->sign_up == SIGN_UP_OPEN);
    if (admin->transfers && pages_add_routes(host_http(host), error) &&
        api_add_routes(admin, host_http(host), error))
        return admin;
    admin_destroy(admin);
    return NULL;
}

void admin_destroy(struct admin *admin)
{
    if (admin)
        transfers_destroy(admin->transfers);
    free(admin);
}
