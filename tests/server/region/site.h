/* A region whose thread is not running, with a plot of land and one person in each role. */
#pragma once

#include "region/parcels.h"
#include "server/region/stored.h"

enum role { ESTATE_OWNER, MANAGER, GOD, OWNER, MEMBER, STRANGER, VISITOR, ROLE_COUNT };
enum { CELL_COUNT = 64 * 64, EDIT_COUNT = 200 };

static const lludp_uuid GROUP_ID = {{7}};
static const struct land_rectangle PLOT = {96, 96, 128, 128}, ANNEX = {96, 128, 128, 132};

struct site {
    struct scratch *scratch;
    struct error *error;
    struct region *region;
    struct agent agents[ROLE_COUNT];
    struct membership membership; /* MEMBER's */
    struct parcel *plot;          /* OWNER's, as is the annex; everyone stands on it */
    size_t published_count, collision_count;
    unsigned hearers; /* a bit for each role */
};

void site_restart(struct site *site);
struct agent *site_rested(struct site *site, enum role role);
void site_put(struct site *site, enum role role, float x, float y, float z);
int site_set_up(void **state);
int site_tear_down(void **state);
struct object *site_add_object(struct site *site, lludp_uuid owner_id, float x, float y);
bool site_list(struct site *site, struct agent *agent, uint32_t kind, struct parcel_access entry);
int64_t site_count_rows(const struct site *site, const char *sql);

/* The second frees the picture. */
struct buffer site_picture_land(const struct site *site);
void site_assert_land_is(const struct site *site, struct buffer *before);

/* Asks that the plot be as `wanted`, and frees that. */
bool site_change(struct site *site, struct agent *agent, struct parcel *wanted,
                 struct terms_outcome *outcome);

/* Defines a function that asks for one change to the plot. */
#define SITE_CHANGE(name, statement)                                                               \
    static bool name(struct site *site, struct agent *agent)                                       \
    {                                                                                              \
        struct parcel *wanted = parcel_copy(site->plot, site->error);                              \
        statement;                                                                                 \
        return site_change(site, agent, wanted, &(struct terms_outcome){0});                       \
    }

#define SITE_TEST(test) cmocka_unit_test_setup_teardown(test, site_set_up, site_tear_down)
