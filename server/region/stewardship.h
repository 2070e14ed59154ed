/* What the estate's managers, and gods, may do to one region and the people in it. For the
 * region's thread. Each function checks the agent's authority, changes nothing when it refuses,
 * and enters what it did in the audit log. */
#pragma once

#include "region/state.h"

/* Deeds of one visit, so that nobody can wash the audit log out. Lists come an entry at a time. */
enum { STEWARDSHIP_BURST = 2000, STEWARDSHIP_PER_S = 4 };

bool stewardship_may_look(const struct agent *agent, struct error *error);
/* The same, and counts a deed. */
bool stewardship_may_act(struct agent *agent, struct error *error);

/* `wanted` is a changed copy of the world's settings. The estate's flags in it are ignored. */
bool stewardship_set(struct region *region, struct agent *agent, const struct settings *wanted,
                     struct error *error);

/* Puts an agent limit in `wanted`, unless it is the one in force. */
bool stewardship_choose_limit(const struct region *region, double limit, struct settings *wanted,
                              struct error *error);

bool stewardship_announce(struct region *region, struct agent *agent, const char *text,
                          struct error *error);

/* Only someone of lower rank can be sent anywhere: gods, then the owner, then managers. */
bool stewardship_kick(struct region *region, struct agent *agent, lludp_uuid target_id,
                      struct error *error);
bool stewardship_send_home(struct region *region, struct agent *agent, lludp_uuid target_id,
                           struct error *error);
bool stewardship_send_all_home(struct region *region, struct agent *agent, struct error *error);

struct object_sweep {
    lludp_uuid owner_id;
    const char *owner_name; /* for the log */
    bool only_scripted, only_on_others_land;
};

/* Returns one owner's objects, and says how many. */
bool stewardship_return(struct region *region, struct agent *agent,
                        const struct object_sweep *sweep, size_t *count, struct error *error);
